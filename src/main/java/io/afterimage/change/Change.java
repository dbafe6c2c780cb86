package io.afterimage.change;

import io.afterimage.types.Row;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One change event, whatever form it arrived in. Images follow {@code schema}, hold the key's
 * values too, and may hold {@code Missing.UNCHANGED}.
 *
 * @param table the state table's name, as the name format gives it
 * @param key the values of {@code shape.key()}; empty for a truncate and where there is no key
 * @param before null where the source sent none
 * @param after null for a delete, truncate or tombstone
 * @param position for a tombstone, and wherever the source gives none, the Kafka offset
 */
public record Change(
    String table,
    RowSchema schema,
    Op op,
    Row key,
    @Nullable Row before,
    @Nullable Row after,
    SourceStream stream,
    SourcePosition position,
    SourceMetadata source,
    Set<Hint> hints,
    @Nullable TransactionMetadata transaction,
    KafkaCoordinates coordinates)
    implements Event {

  /** This change with its values fitted to a table's columns. */
  public Change withRows(Row newKey, @Nullable Row newBefore, @Nullable Row newAfter) {
    return new Change(
        table,
        schema,
        op,
        newKey,
        newBefore,
        newAfter,
        stream,
        position,
        source,
        hints,
        transaction,
        coordinates);
  }

  public Change withOp(Op newOp) {
    return new Change(
        table,
        schema,
        newOp,
        key,
        before,
        after,
        stream,
        position,
        source,
        hints,
        transaction,
        coordinates);
  }

  public Change withHint(Hint hint) {
    Set<Hint> more = new HashSet<>(hints);
    more.add(hint);
    return withHints(more);
  }

  public Change withHints(Set<Hint> newHints) {
    return new Change(
        table,
        schema,
        op,
        key,
        before,
        after,
        stream,
        position,
        source,
        newHints,
        transaction,
        coordinates);
  }

  /** This change as it would be had its source given no position. */
  public Change orderedByOffset() {
    String log = SourceStream.partitionLog(coordinates.topic(), coordinates.partition());
    return new Change(
        table,
        schema,
        op,
        key,
        before,
        after,
        new SourceStream(log, stream.table(), stream.deletesByTombstone()),
        SourcePosition.ofOffset(coordinates.offset()),
        source,
        hints,
        transaction,
        coordinates);
  }

  /** The before-image, unless it may be made up. */
  public @Nullable Row trueBefore() {
    return hints.contains(Hint.BLANK_BEFORE) ? null : before;
  }

  public Position rank() {
    return position.rank(op);
  }

  public Position identity() {
    return position.identity(op);
  }

  /** Names the record and leaves the values out, so that it is safe to log. */
  @Override
  public String toString() {
    return op + " of table " + table + " at " + coordinates;
  }
}
