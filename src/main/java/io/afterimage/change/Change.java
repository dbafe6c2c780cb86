package io.afterimage.change;

import io.afterimage.types.Row;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One change event, whatever format it arrived in. Its images follow {@code schema}, include the
 * key's values, and may hold {@code Missing.UNCHANGED}.
 *
 * @param table the state table's name, as the name format gives it
 * @param key the values of {@code schema.key()}; empty for a truncate and where there is no key
 * @param before null where the source sent none
 * @param after null for a delete, truncate or tombstone
 * @param position the Kafka offset for a tombstone, and wherever the source gives no position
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

  /** A change that no event brought, to be given its key and images by {@link #withRows}. */
  public static Change repair(String table, Op op, SourceStream stream, SourceMetadata source) {
    return new Change(
        table,
        RowSchema.NONE,
        op,
        Row.of(),
        null,
        null,
        stream,
        SourcePosition.ofOffset(0),
        source,
        Set.of(Hint.REPAIR),
        null,
        new KafkaCoordinates("", 0, 0, null, 0));
  }

  /** This change with its values fitted to a table's columns. */
  public Change withRows(Row newKey, @Nullable Row newBefore, @Nullable Row newAfter) {
    return copy(schema, op, newKey, newBefore, newAfter, stream, position, hints);
  }

  public Change withSchema(RowSchema newSchema) {
    return copy(newSchema, op, key, before, after, stream, position, hints);
  }

  public Change withOp(Op newOp) {
    return copy(schema, newOp, key, before, after, stream, position, hints);
  }

  public Change withHint(Hint hint) {
    Set<Hint> more = EnumSet.of(hint);
    more.addAll(hints);
    return withHints(more);
  }

  public Change withHints(Set<Hint> newHints) {
    return copy(schema, op, key, before, after, stream, position, newHints);
  }

  /** This change as it would be if its source gave no position. */
  public Change orderedByOffset() {
    String log = SourceStream.partitionLog(coordinates.topic(), coordinates.partition());
    var partition =
        new SourceStream(LogKind.OFFSET, log, stream.table(), stream.deletesByTombstone());
    SourcePosition offset = SourcePosition.ofOffset(coordinates.offset());
    return copy(schema, op, key, before, after, partition, offset, hints);
  }

  /** The before-image, unless the source may have made it up. */
  public @Nullable Row trueBefore() {
    return hints.contains(Hint.BLANK_BEFORE) ? null : before;
  }

  /** See {@link SourcePosition#rank}. */
  public Position rank() {
    return position.rank(op);
  }

  /** Its position in that epoch, for a key that has never moved between logs. */
  public Position positionIn(int epoch) {
    return Position.of(epoch, 0).then(rank());
  }

  /** Whether an erasure has taken its key and its images. */
  public boolean isErased() {
    return hints.contains(Hint.ERASED);
  }

  /** See {@link SourcePosition#identity}. */
  public Position identity() {
    return position.identity(op);
  }

  private Change copy(
      RowSchema schema,
      Op op,
      Row key,
      @Nullable Row before,
      @Nullable Row after,
      SourceStream stream,
      SourcePosition position,
      Set<Hint> hints) {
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
        hints,
        transaction,
        coordinates);
  }

  /** Names the record and leaves the values out, so that it is safe to log. */
  @Override
  public String toString() {
    return op + " of table " + table + " at " + coordinates;
  }
}
