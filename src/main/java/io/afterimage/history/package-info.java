/**
 * Time travel: what a table or a row held at an earlier point, worked out from the changelog. It
 * only reads.
 */
@NullMarked
package io.afterimage.history;

import org.jspecify.annotations.NullMarked;
