/** Checks tables against their own changelogs and against the source. It only reads. */
@NullMarked
package io.afterimage.verify;

import org.jspecify.annotations.NullMarked;
