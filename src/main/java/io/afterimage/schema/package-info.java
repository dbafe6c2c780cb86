/**
 * Knows which tables and columns stand for each source table, and creates, adopts and evolves them.
 * It stands on {@code sql} and {@code change}, and writes no changes itself.
 */
@NullMarked
package io.afterimage.schema;

import org.jspecify.annotations.NullMarked;
