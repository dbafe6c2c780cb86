package io.afterimage.decode.position;

import io.afterimage.change.ChangeSerial;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.Scalars;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One source's way of numbering its changes. A subclass finds the position in Debezium's source
 * block, and says in the {@link SourcePosition} what the numbers promise. {@link PositionFormats}
 * holds the list of them.
 */
public abstract class PositionFormat {
  private final LogKind logKind;
  private final List<String> fields;
  private final boolean mayMakeUpBeforeImages;

  PositionFormat(LogKind logKind, List<String> fields, boolean mayMakeUpBeforeImages) {
    this.logKind = logKind;
    this.fields = fields;
    this.mayMakeUpBeforeImages = mayMakeUpBeforeImages;
  }

  /** The kind of log that these positions belong to, under which they are stored. */
  public LogKind logKind() {
    return logKind;
  }

  /** The fields of the source block that it reads, which flat rows carry as {@code __field}. */
  List<String> fields() {
    return fields;
  }

  /** Whether the source block holds a position of this format. */
  abstract boolean recognises(Object source, Op op);

  /**
   * Reads a position that this format has recognised. A malformed one is an {@link
   * IllegalArgumentException}, an {@link ArithmeticException} or a {@link
   * java.time.DateTimeException}.
   *
   * @param transaction Debezium's transaction block
   * @param offset the record's offset in Kafka
   */
  abstract LogPosition read(Object source, @Nullable Object transaction, long offset);

  /**
   * Whether the source may fill a delete's before-image with made-up values, as PostgreSQL does
   * outside the replica identity. A format that cannot tell which database it reads must say yes.
   */
  public boolean mayMakeUpBeforeImages() {
    return mayMakeUpBeforeImages;
  }

  /** The field of the source block that names the transaction. */
  public String transactionField() {
    return "txId";
  }

  /** The commit's position, if the transaction id of every change holds it. */
  public @Nullable Long commitIn(String transactionId) {
    return null;
  }

  /** What tells a change with a {@code UNIQUE} position from identical ones, if anything does. */
  public @Nullable ChangeSerial serial(Object source) {
    return ChangeSerial.ONLY;
  }

  /** Protobuf has no NULL, and sends 0 or an empty text for a field that is not filled. */
  static boolean isFilled(Object source, String field) {
    Object value = Fields.get(source, field);
    return value != null
        && !"".equals(value)
        && !(value instanceof Number number && number.longValue() == 0);
  }

  static @Nullable String textIfFilled(Object source, String field) {
    return isFilled(source, field) ? Fields.text(source, field) : null;
  }

  static long numberOrZero(Object source, String field) {
    Object value = Fields.get(source, field);
    return value == null || "".equals(value) ? 0 : nonNegative(value);
  }

  static long nonNegative(Object value) {
    long number = Scalars.integer(value);
    if (number < 0) {
      throw new IllegalArgumentException("A position is never negative");
    }
    return number;
  }

  /** Reads three groups of hex digits, as in {@code 00000027:00000758:0005}. Missing ones are 0. */
  static long[] hexGroups(String text, int from, char separator) {
    long[] groups = new long[3];
    int start = from;
    for (int i = 0; i < groups.length && start < text.length(); i++) {
      int next = i == groups.length - 1 ? -1 : text.indexOf(separator, start);
      int end = next < 0 ? text.length() : next;
      groups[i] = Long.parseUnsignedLong(text, start, end, 16);
      start = end + 1;
    }
    return groups;
  }
}
