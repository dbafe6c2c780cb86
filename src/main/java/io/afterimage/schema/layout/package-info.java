/**
 * Joins a table's definition with what the database says of it. The result is a layout, which gives
 * the state table and the log, and projects changes onto them. Nothing here changes the database.
 */
@NullMarked
package io.afterimage.schema.layout;

import org.jspecify.annotations.NullMarked;
