/**
 * Turns Connect records into events; {@code Decoder} lists the steps. Only the first step depends
 * on a record's format, and the position, table, key and rows are then found in one way for all.
 * Nothing here touches a database.
 */
@NullMarked
package io.afterimage.decode;

import org.jspecify.annotations.NullMarked;
