package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * The source transaction that a change belongs to, where the source provides transaction metadata.
 *
 * @param id the same for all its changes and its {@link TransactionEnd}
 * @param collection the table's name, as the counts of the END record have it
 * @param order the change's number in the whole transaction, from 1
 * @param commit the commit's position, for sources whose every change names it
 */
public record TransactionMetadata(String id, String collection, long order, @Nullable Long commit) {
  public TransactionMetadata(String id, String collection, long order) {
    this(id, collection, order, null);
  }
}
