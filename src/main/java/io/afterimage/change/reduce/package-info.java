/**
 * The reduce: puts a key's changes in order, completes their images and yields the key's row. It is
 * pure, and is given as much history as it needs.
 */
@NullMarked
package io.afterimage.change.reduce;

import org.jspecify.annotations.NullMarked;
