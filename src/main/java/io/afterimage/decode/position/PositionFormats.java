package io.afterimage.decode.position;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.error.BadRecordException;
import java.time.DateTimeException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the format of each change's position, and reads the position in it. */
public final class PositionFormats {
  private static final PositionFormat OFFSET = new OffsetPosition();

  /** The first that recognises a source block reads it. */
  private static final List<PositionFormat> KNOWN =
      List.of(
          new PostgresPosition(),
          new MySqlPosition(),
          new SqlServerPosition(),
          new OraclePosition(),
          new MongoPosition(),
          new DmsPosition());

  private final NamedPosition named;

  /** Takes the value of {@code position.fields}. */
  public PositionFormats(List<String> namedFields) {
    named = new NamedPosition(namedFields);
  }

  /** The fields of the source block that any known format reads. */
  public static List<String> fields() {
    return KNOWN.stream().flatMap(format -> format.fields().stream()).toList();
  }

  public static boolean hasPosition(Object source, Op op) {
    return recognise(source, op).logKind() != LogKind.OFFSET;
  }

  public LogPosition read(Op op, Object source, @Nullable Object transaction, long offset) {
    PositionFormat format = op == Op.TOMBSTONE ? OFFSET : choose(source, op);
    try {
      return format.read(source, transaction, offset);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new BadRecordException(
          "The event's position is malformed (read as "
              + format.logKind().label()
              + "). If this source numbers its changes in another way, set position.fields.");
    }
  }

  /** A source with a position of its own keeps it, unless its events have the named fields. */
  private PositionFormat choose(Object source, Op op) {
    if (named.recognises(source, op)) {
      return named;
    }
    PositionFormat own = recognise(source, op);
    // An offset and DMS's clock are only substitutes, which position.fields is meant to replace.
    boolean isSubstitute = own.logKind() == LogKind.OFFSET || own.logKind() == LogKind.TIMESTAMP;
    if (isSubstitute && !named.fields().isEmpty() && (op == Op.CREATE || op == Op.UPDATE)) {
      throw new BadRecordException(
          "The record has no value in "
              + String.join(" or ", named.fields())
              + ". Set position.fields to fields that every record fills, or remove it to order by offset.");
    }
    return own;
  }

  private static PositionFormat recognise(Object source, Op op) {
    for (int i = 0; i < KNOWN.size(); i++) {
      if (KNOWN.get(i).recognises(source, op)) {
        return KNOWN.get(i);
      }
    }
    return OFFSET;
  }
}
