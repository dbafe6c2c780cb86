package io.afterimage.decode.position;

import static io.afterimage.decode.position.PositionFields.hexGroups;
import static io.afterimage.decode.position.PositionFields.isFilled;
import static io.afterimage.decode.position.PositionFields.nonNegative;
import static io.afterimage.decode.position.PositionFields.numberOrZero;
import static io.afterimage.decode.position.PositionFields.textIfFilled;
import static java.util.Objects.requireNonNull;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.decode.value.Fields;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The position of SQL Server, Db2 and Informix. {@code commit_lsn} orders the transactions. {@code
 * change_lsn} tells their changes apart, but can step back within one. A snapshot read has only the
 * commit's position.
 */
final class SqlServerPosition implements PositionFormat {
  @Override
  public LogKind logKind() {
    return LogKind.COMMIT_LSN;
  }

  @Override
  public List<String> fields() {
    return List.of("commit_lsn", "change_lsn", "event_serial_no");
  }

  @Override
  public boolean recognises(Object source, Op op) {
    return isFilled(source, "commit_lsn");
  }

  @Override
  public LogPosition read(Object source, @Nullable Object transaction, long offset) {
    long[] commit = lsnParts(requireNonNull(Fields.text(source, "commit_lsn")));
    String change = textIfFilled(source, "change_lsn");
    long[] minor =
        Arrays.copyOf(change == null ? new long[0] : lsnParts(change), commit.length + 1);
    minor[commit.length] = numberOrZero(source, "event_serial_no");
    Promise promise = change == null ? Promise.SHARED : Promise.UNIQUE;
    return new LogPosition(this, SourcePosition.of(promise, commit, minor), null);
  }

  @Override
  public boolean mayMakeUpBeforeImages() {
    return false;
  }

  /** Informix's ids end in the commit's position. */
  @Override
  public @Nullable Long commitIn(String transactionId) {
    return TransactionIds.lsnIn(transactionId);
  }

  private static long[] lsnParts(String lsn) {
    return lsn.indexOf(':') < 0 ? new long[] {nonNegative(lsn)} : hexGroups(lsn, 0, ':');
  }
}
