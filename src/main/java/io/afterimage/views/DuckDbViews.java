package io.afterimage.views;

import io.afterimage.sql.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** DuckDB, which answers a join by scanning columns, so that an index would only slow writes. */
final class DuckDbViews implements ViewDialect {
  @Override
  public boolean temporaryScratch() {
    return false;
  }

  @Override
  public Optional<String> orderedIndex(List<ResultColumn> slots, Dialect dialect) {
    return Optional.empty();
  }

  @Override
  public List<String> identity(ResultColumn slot, String value) {
    return List.of(slot.type().equals("interval") ? "CAST(" + value + " AS text)" : value);
  }

  @Override
  public String rowId() {
    return "rowid";
  }

  @Override
  public void removeCopies(Workspace work, MultisetTable bag) throws SQLException {
    work.run(
        """
        DELETE FROM %1$s WHERE rowid IN (
          SELECT t.rowid FROM %1$s t JOIN (%2$s) d ON %3$s
          QUALIFY ROW_NUMBER() OVER (PARTITION BY d.row_id) <= d.copies)"""
            .formatted(bag.table(), bag.surplus(), bag.match("t", column -> "d." + column)));
  }
}
