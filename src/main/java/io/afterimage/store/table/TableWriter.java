package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.entry.TruncatePoint;
import java.sql.SQLException;
import java.util.List;

/** Writes one batch to one table, which the caller has locked. */
public interface TableWriter {

  /**
   * Applies changes and ends the rows below cuts.
   *
   * @param changes in order of arrival, fitted to the table; truncates are among them only where
   *     there is no key, since there they can show that records are sent again
   * @param points those of this batch that can end a row; the ledger has them all already
   */
  void write(List<Change> changes, List<TruncatePoint> points) throws SQLException;
}
