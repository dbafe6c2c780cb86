/**
 * The reduce of a table with a key: it puts a key's changes in order, completes their images and
 * yields the key's row. {@code KeyHistory} lists the steps, and each rare case has a class of its
 * own. It is pure, and is given as much history as it needs.
 */
@NullMarked
package io.afterimage.change.reduce;

import org.jspecify.annotations.NullMarked;
