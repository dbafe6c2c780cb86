/**
 * Turns Connect records of every known form into events. Each form is first read into a {@code
 * RawChange}, which then gets its position, its table and its typed rows in the same way as every
 * other. It touches no database.
 */
@NullMarked
package io.afterimage.decode;

import org.jspecify.annotations.NullMarked;
