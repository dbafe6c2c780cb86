package io.afterimage.decode.position;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.ChangeSerial;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.decode.value.Fields;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Oracle's system change number. The commit's SCN orders the transactions. Within one, XStream's
 * {@code lcr_position} orders the changes, while LogMiner's redo record ({@code rs_id}) only tells
 * them apart. A snapshot read has only an SCN, and sees the commits up to it.
 */
final class OraclePosition extends PositionFormat {
  private static final int HEX_DIGITS_IN_LONG = 16;
  private static final int LCR_POSITION_PARTS = 5;

  OraclePosition() {
    super(
        LogKind.SCN,
        List.of("scn", "commit_scn", "lcr_position", "txSeq", "rs_id", "ssn"),
        /* mayMakeUpBeforeImages= */ false);
  }

  @Override
  boolean recognises(Object source, Op op) {
    return isFilled(source, "scn") || isFilled(source, "commit_scn");
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    long scn = numberOrZero(source, "scn");
    long[] commit = {Math.max(scn, numberOrZero(source, "commit_scn"))};
    String lcr = textIfFilled(source, "lcr_position");
    SourcePosition position =
        lcr == null
            ? logMiner(source, scn, commit)
            : SourcePosition.of(Promise.ORDERED, commit, lcrParts(lcr));
    return new LogPosition(this, position, scn);
  }

  /** The rows of one statement share their numbers, but not their row id. A blank id is all As. */
  @Override
  public @Nullable ChangeSerial serial(Object source) {
    String rowId = Fields.text(source, "row_id");
    return rowId == null || rowId.chars().allMatch(letter -> letter == 'A')
        ? null
        : ChangeSerial.ofRow(rowId);
  }

  private static SourcePosition logMiner(Object source, long scn, long[] commit) {
    String id = requireNonNullElse(Fields.text(source, "rs_id"), "").strip();
    long[] redo = hexGroups(id, id.startsWith("0x") ? 2 : 0, '.');
    long[] minor = {
      scn, numberOrZero(source, "txSeq"), redo[0], redo[1], redo[2], numberOrZero(source, "ssn")
    };
    return SourcePosition.of(id.isEmpty() ? Promise.SHARED : Promise.UNIQUE, commit, minor);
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
}
