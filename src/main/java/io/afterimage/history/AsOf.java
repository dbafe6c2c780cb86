package io.afterimage.history;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.store.bookkeeping.RetentionHorizon;
import io.afterimage.store.table.StoredTable;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A point in a table's past. By then a key has had a prefix of its changes: those before the first
 * that the moment does not include. Clocks and log numbers can both run against the true order, and
 * a prefix is always a state that the row really had.
 */
public sealed interface AsOf {

  /** Whether the change's own mark is at or before this moment. */
  boolean includes(ChangelogEntry entry);

  boolean isBefore(RetentionHorizon horizon);

  /** A time on the source's clock. */
  record AtTime(long tsMs) implements AsOf {
    @Override
    public boolean includes(ChangelogEntry entry) {
      return entry.source().millis() <= tsMs;
    }

    @Override
    public boolean isBefore(RetentionHorizon horizon) {
      return tsMs < horizon.tsMs();
    }
  }

  /** A value of the changelog's column {@code position}. */
  record AtPosition(Position position) implements AsOf {
    @Override
    public boolean includes(ChangelogEntry entry) {
      return !entry.position().isAfter(position);
    }

    @Override
    public boolean isBefore(RetentionHorizon horizon) {
      return horizon.position().isAfter(position);
    }
  }

  /** One of the source's own numbers. They start again in each epoch, and this is of the last. */
  record AtLsn(long lsn, int epoch) implements AsOf {
    @Override
    public boolean includes(ChangelogEntry entry) {
      return entry.position().epoch() < epoch || isReached(entry.source().lsn());
    }

    @Override
    public boolean isBefore(RetentionHorizon horizon) {
      return horizon.position().epoch() == epoch && !isReached(horizon.lsn());
    }

    private boolean isReached(@Nullable Long other) {
      return other == null || other <= lsn;
    }
  }

  /**
   * The moment of a number in the table's log.
   *
   * @throws OperatorException if its changes have no such numbers, or none that can be compared
   */
  static AsOf atLsn(long lsn, StoredTable table) throws SQLException {
    String name = table.layout().name();
    if (table.progress().latest().lsn() == null
        && table.distinct(ChangelogColumn.LSN, "{lsn} IS NOT NULL", 1).isEmpty()) {
      throw new OperatorException(
          "The changes of table " + name + " have no lsn. Use --position or --time.");
    }
    if (!table.hasOneLog()) {
      throw new OperatorException(
          "Table "
              + name
              + " is fed from several logs, whose numbers cannot be compared. Use --time.");
    }
    return new AtLsn(lsn, table.progress().epoch());
  }
}
