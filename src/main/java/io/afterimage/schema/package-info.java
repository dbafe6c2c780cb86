/**
 * Knows which tables and columns stand for each source table, and creates, adopts and evolves them.
 * Start at {@link io.afterimage.schema.Catalog}. It uses {@code sql} and {@code change}, and writes
 * rows only to copy one log to the other when history is switched on or off.
 */
@NullMarked
package io.afterimage.schema;

import org.jspecify.annotations.NullMarked;
