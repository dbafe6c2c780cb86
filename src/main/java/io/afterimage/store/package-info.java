/**
 * Applies batches of changes to the changelog, the state and the bookkeeping, one database
 * transaction each. It stands on {@code schema}, {@code sql} and {@code change}, and knows nothing
 * of Kafka.
 */
@NullMarked
package io.afterimage.store;

import org.jspecify.annotations.NullMarked;
