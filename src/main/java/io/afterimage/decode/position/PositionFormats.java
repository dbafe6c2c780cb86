package io.afterimage.decode.position;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.Scalars;
import io.afterimage.error.BadRecordException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an event's place in its source's log from the source block. */
public final class PositionFormats {
  private static final int HEX_DIGITS_IN_LONG = 16;
  private static final int LCR_POSITION_PARTS = 5;

  private final NamedPosition named;

  public PositionFormats(DecodeOptions options) {
    named = new NamedPosition(options.positionFields());
  }

  /**
   * A position, and how it is numbered.
   *
   * @param lsn the source's one number for the change, where it has one
   */
  public record Place(PositionFormat scheme, SourcePosition position, @Nullable Long lsn) {}

  public Place of(RawChange raw, long offset) {
    Object source = raw.source();
    PositionFormat format =
        raw.op() == Op.TOMBSTONE ? PositionFormat.OFFSET : PositionFormat.of(source, raw.op());
    if (raw.op() != Op.TOMBSTONE && named.applyTo(raw, format)) {
      format = PositionFormat.NAMED;
    }
    try {
      return switch (format) {
        case LSN -> postgres(source);
        case BINLOG -> new Place(format, binlog(source), null);
        case COMMIT_LSN -> new Place(format, sqlServer(source), null);
        case SCN -> oracle(source);
        case OPLOG -> new Place(format, mongo(raw, offset), null);
        case TIMESTAMP -> new Place(format, dms(source, offset), null);
        case NAMED -> named.place(source, offset);
        case OFFSET -> new Place(format, SourcePosition.ofOffset(offset), null);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new BadRecordException(
          "The event's position is malformed (read as "
              + format.label()
              + "). If this source numbers its changes in another way, set position.fields.");
    }
  }

  static boolean hasLsnInSequence(Object source) {
    Object sequence = Fields.get(source, "sequence");
    return sequence != null && sequence(sequence) != null;
  }

  private static Place postgres(Object source) {
    Object given = PositionFormat.gives(source, "lsn") ? Fields.get(source, "lsn") : null;
    long[] sequence = sequence(Fields.get(source, "sequence"));
    long lsn = given == null ? requireNonNull(sequence)[1] : lsn(given);
    return new Place(
        PositionFormat.LSN, SourcePosition.ofLsn(lsn, sequence == null ? null : sequence[0]), lsn);
  }

  /** A number, or PostgreSQL's own spelling of one, such as {@code 16/B374D848}. */
  private static long lsn(Object value) {
    if (value instanceof String text && text.indexOf('/') > 0) {
      int slash = text.indexOf('/');
      long high = Integer.toUnsignedLong(Integer.parseUnsignedInt(text, 0, slash, 16));
      return high << 32
          | Integer.toUnsignedLong(Integer.parseUnsignedInt(text, slash + 1, text.length(), 16));
    }
    return natural(value);
  }

  /**
   * The last commit, or 0, and the lsn from {@code [null,"4101"]}; null for anything else. A header
   * converter makes a list of that text.
   */
  private static long @Nullable [] sequence(@Nullable Object value) {
    String text = value instanceof String || value instanceof List ? value.toString() : "";
    int comma = text.indexOf(',');
    if (!text.startsWith("[") || comma < 0 || comma != text.lastIndexOf(',')) {
      return null;
    }
    long lsn = digits(text, comma, text.length());
    return lsn == 0 ? null : new long[] {digits(text, 0, comma), lsn};
  }

  private static long digits(String text, int from, int to) {
    long number = 0;
    for (int i = from; i < to; i++) {
      char c = text.charAt(i);
      number = c >= '0' && c <= '9' ? number * 10 + (c - '0') : number;
    }
    return number;
  }

  /** A compressed transaction has one {@code pos}, and each of its statements a row 0. */
  private static SourcePosition binlog(Object source) {
    String file = requireNonNull(Fields.text(source, "file"));
    long number = Long.parseUnsignedLong(file, file.lastIndexOf('.') + 1, file.length(), 10);
    return SourcePosition.of(
        Promise.SHARED, new long[] {number, orZero(source, "pos")}, orZero(source, "row"));
  }

  /**
   * Also Db2's and Informix's. A snapshot read has only the commit's position, and {@code
   * change_lsn} can step back within a transaction.
   */
  private static SourcePosition sqlServer(Object source) {
    long[] commit = lsnParts(requireNonNull(Fields.text(source, "commit_lsn")));
    String change = text(source, "change_lsn");
    long[] minor =
        Arrays.copyOf(change == null ? new long[0] : lsnParts(change), commit.length + 1);
    minor[commit.length] = orZero(source, "event_serial_no");
    return SourcePosition.of(change == null ? Promise.SHARED : Promise.UNIQUE, commit, minor);
  }

  private static long[] lsnParts(String lsn) {
    return lsn.indexOf(':') < 0 ? new long[] {natural(lsn)} : hexGroups(lsn, 0, ':');
  }

  /** A snapshot read has only an SCN, and sees the commits up to it. */
  private static Place oracle(Object source) {
    long scn = orZero(source, "scn");
    long[] commit = {Math.max(scn, orZero(source, "commit_scn"))};
    String lcr = text(source, "lcr_position");
    if (lcr != null) {
      return new Place(
          PositionFormat.SCN, SourcePosition.of(Promise.ORDERED, commit, lcrParts(lcr)), scn);
    }
    String redo = requireNonNullElse(Fields.text(source, "rs_id"), "").strip();
    long[] record =
        redo.isEmpty() ? new long[0] : hexGroups(redo, redo.startsWith("0x") ? 2 : 0, '.');
    long[] minor = {scn, orZero(source, "txSeq"), 0, 0, 0, orZero(source, "ssn")};
    System.arraycopy(record, 0, minor, 2, Math.min(3, record.length));
    Promise promise = redo.isEmpty() ? Promise.SHARED : Promise.UNIQUE;
    return new Place(PositionFormat.SCN, SourcePosition.of(promise, commit, minor), scn);
  }

  /** XStream's positions compare as bytes. */
  private static long[] lcrParts(String hex) {
    int width = LCR_POSITION_PARTS * HEX_DIGITS_IN_LONG;
    String padded = hex + "0".repeat(width - hex.length());
    long[] parts = new long[LCR_POSITION_PARTS];
    for (int i = 0; i < parts.length; i++) {
      parts[i] =
          HexFormat.fromHexDigitsToLong(
              padded, i * HEX_DIGITS_IN_LONG, (i + 1) * HEX_DIGITS_IN_LONG);
    }
    return parts;
  }

  /** The changes of one transaction share a time and an ordinal, so more must tell them apart. */
  private static SourcePosition mongo(RawChange raw, long offset) {
    Object source = raw.source();
    long inTransaction = 0;
    if (Fields.get(source, "txnNumber") != null && !"".equals(Fields.get(source, "lsid"))) {
      inTransaction = requireNonNullElse(Fields.number(raw.transaction(), "total_order"), offset);
    }
    return SourcePosition.of(
        Promise.CLOCK, new long[] {orZero(source, "ts_ms"), orZero(source, "ord")}, inTransaction);
  }

  /** A table's load, changes and truncates lie on different partitions, with one clock. */
  private static SourcePosition dms(Object source, long offset) {
    Instant time = (Instant) requireNonNull(Fields.get(source, PositionFormat.DMS_TIME));
    long micros = natural(ChronoUnit.MICROS.between(Instant.EPOCH, time));
    return SourcePosition.of(Promise.CLOCK, new long[] {micros}, offset);
  }

  private static long[] hexGroups(String text, int from, char separator) {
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

  private static long orZero(Object source, String field) {
    Object value = Fields.get(source, field);
    return value == null || "".equals(value) ? 0 : natural(value);
  }

  private static @Nullable String text(Object source, String field) {
    return PositionFormat.gives(source, field) ? Fields.text(source, field) : null;
  }

  private static long natural(Object value) {
    long number = Scalars.integer(value);
    if (number < 0) {
      throw new IllegalArgumentException("A position is never negative");
    }
    return number;
  }
}
