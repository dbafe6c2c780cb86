package io.afterimage.decode.position;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.decode.value.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's log sequence number, and that of any source with an {@code lsn}. It tells a key's
 * changes apart, but marks where each was written and not where it was committed. Debezium's {@code
 * sequence} adds the commit before the change, which puts the changes in commit order.
 */
public final class PostgresPosition extends PositionFormat {
  /**
   * Debezium's {@code ["4000","4101"]}.
   *
   * @param lastCommit 0 where the sequence holds null
   */
  private record LsnSequence(long lastCommit, long lsn) {}

  PostgresPosition() {
    super(LogKind.LSN, List.of("lsn", "sequence"), /* mayMakeUpBeforeImages= */ true);
  }

  @Override
  boolean recognises(Object source, Op op) {
    return isFilled(source, "lsn") || sequence(source) != null;
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    Object given = isFilled(source, "lsn") ? Fields.get(source, "lsn") : null;
    LsnSequence sequence = sequence(source);
    long lsn = given == null ? requireNonNull(sequence).lsn() : lsn(given);
    Long lastCommit = sequence == null ? null : sequence.lastCommit();
    return new LogPosition(this, SourcePosition.ofLsn(lsn, lastCommit), lsn);
  }

  /** Reads PostgreSQL's own notation of an LSN, such as {@code 16/B374D848}. */
  public static long parseLsn(String text) {
    int slash = text.indexOf('/');
    long high = Integer.toUnsignedLong(Integer.parseUnsignedInt(text, 0, slash, 16));
    long low = Integer.toUnsignedLong(Integer.parseUnsignedInt(text, slash + 1, text.length(), 16));
    return high << Integer.SIZE | low;
  }

  private static long lsn(Object value) {
    return value instanceof String text && text.indexOf('/') > 0
        ? parseLsn(text)
        : nonNegative(value);
  }

  /** Null unless the field is a pair that holds an LSN. A header converter makes it a list. */
  private static @Nullable LsnSequence sequence(Object source) {
    Object value = Fields.get(source, "sequence");
    String text = value instanceof String || value instanceof List ? value.toString() : "";
    int comma = text.indexOf(',');
    if (!text.startsWith("[") || comma < 0 || comma != text.lastIndexOf(',')) {
      return null;
    }
    long lsn = digits(text, comma, text.length());
    return lsn == 0 ? null : new LsnSequence(digits(text, 0, comma), lsn);
  }

  /** The number that the digits in that range make, whatever stands between them. */
  private static long digits(String text, int from, int to) {
    long number = 0;
    for (int i = from; i < to; i++) {
      char c = text.charAt(i);
      number = c >= '0' && c <= '9' ? number * 10 + (c - '0') : number;
    }
    return number;
  }
}
