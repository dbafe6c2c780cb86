package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * A change's place in a source transaction, where the source provides transaction metadata.
 *
 * @param id the same for all its changes and its {@link TransactionEnd}
 * @param collection the table's name as the end's counts spell it
 * @param order the change's number in the whole transaction, from 1
 * @param commit as in its end, where every change names it
 */
public record TransactionMetadata(String id, String collection, long order, @Nullable Long commit) {
  public TransactionMetadata(String id, String collection, long order) {
    this(id, collection, order, null);
  }
}
