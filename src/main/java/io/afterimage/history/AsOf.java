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
 * A point in a table's past. Each key is shown with its changes up to the first one that lies after
 * the point. Times and LSNs can both run against the true order, and stopping at the first later
 * change always gives a row that really existed.
 *
 * <p>Here the source's clock stepped back. As of 10:04 the row has 5 points. Taking every change up
 * to 10:04 would give 25, which skips the update that came in between.
 *
 * <pre>
 * lsn 10  10:00  create  points=5
 * lsn 20  10:05  update  points=15
 * lsn 30  10:03  update  points=25
 * </pre>
 */
public sealed interface AsOf {

  /** Whether the change's own time, position or LSN is at or before this point. */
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

  /**
   * A value of the changelog's column {@code lsn}. LSNs start again in each {@code position.epoch},
   * and this one is of the table's last epoch.
   */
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
   * The point of an LSN in this table's history.
   *
   * @throws OperatorException if its changes have no LSNs, or none that can be compared
   */
  static AsOf atLsn(long lsn, StoredTable table) throws SQLException {
    String name = table.layout().name();
    if (table.progress().latest().lsn() == null
        && table.distinct(ChangelogColumn.LSN, "{lsn} IS NOT NULL", 1).isEmpty()) {
      throw new OperatorException(
          "The changes of table " + name + " have no lsn. Use --position or --time.");
    }
    if (!table.numbersAreComparable()) {
      throw new OperatorException(
          "Table "
              + name
              + " is fed from several logs, whose numbers cannot be compared. Use --time.");
    }
    return new AtLsn(lsn, table.progress().epoch());
  }
}
