package io.afterimage.store.staging;

import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.text.Log;
import java.sql.SQLException;
import java.util.List;

/** The index that finds the first staged transactions without sorting all that wait. */
final class StagingIndex {
  private static final Log LOG = Log.of(StagingIndex.class);
  private static final String NAME = "afterimage_transactions_queue";
  private static final List<String> COLUMNS = List.of("connector", "commit_order", "end_offset");

  private StagingIndex() {}

  /** Creates it if it is missing, or logs its statement. Call it outside a transaction. */
  static void ensure(Session session, SqlTable transactions) {
    if (!session.ddl().readsIndexesInOrder()) {
      return;
    }
    List<SqlColumn> columns =
        transactions.columns().stream().filter(column -> COLUMNS.contains(column.name())).toList();
    String sql = session.ddl().createIndex(NAME, transactions.name(), columns, false);
    try {
      session.locks().exclusively(() -> exists(session, transactions) ? 0 : session.execute(sql));
    } catch (SQLException e) {
      LOG.warn(
          "Each batch sorts all staged transactions until you run: {}; Cause: {}",
          sql,
          session.dialect().describe(e));
    }
  }

  private static boolean exists(Session session, SqlTable table) throws SQLException {
    return session.ddl().indexes(table.name()).stream()
        .anyMatch(index -> index.name().equals(NAME));
  }
}
