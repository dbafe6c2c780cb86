/**
 * Applies batches of changes to the changelog, the state and the bookkeeping, one database
 * transaction each. Start at {@link io.afterimage.store.Store}. The package uses {@code schema},
 * {@code sql} and {@code change}, and no class of Kafka's.
 */
@NullMarked
package io.afterimage.store;

import org.jspecify.annotations.NullMarked;
