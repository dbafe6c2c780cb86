/**
 * Checks state tables against their own changelogs, and against the source's tables. It only reads,
 * and tasks may go on writing.
 */
@NullMarked
package io.afterimage.verify;

import org.jspecify.annotations.NullMarked;
