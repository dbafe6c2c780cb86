/**
 * Writes a batch to a table that has a key. KeyedWriter is the usual path, and the rest serves late
 * events, key updates and the self-check.
 */
@NullMarked
package io.afterimage.store.keyed;

import org.jspecify.annotations.NullMarked;
