package io.afterimage.decode.position;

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
final class SqlServerPosition extends PositionFormat {
  SqlServerPosition() {
    super(
        LogKind.COMMIT_LSN,
        List.of("commit_lsn", "change_lsn", "event_serial_no"),
        /* mayMakeUpBeforeImages= */ false);
  }

  @Override
  boolean recognises(Object source, Op op) {
    return isFilled(source, "commit_lsn");
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    long[] commit = lsnParts(requireNonNull(Fields.text(source, "commit_lsn")));
    String change = textIfFilled(source, "change_lsn");
    long[] minor =
        Arrays.copyOf(change == null ? new long[0] : lsnParts(change), commit.length + 1);
    minor[commit.length] = numberOrZero(source, "event_serial_no");
    Promise promise = change == null ? Promise.SHARED : Promise.UNIQUE;
    return new LogPosition(this, SourcePosition.of(promise, commit, minor), null);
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
