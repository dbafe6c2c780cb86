package io.afterimage.schema;

import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlCallable;
import io.afterimage.sql.TableName;
import io.afterimage.text.Log;
import java.sql.SQLException;
import java.util.List;

/** Makes the indexes of state tables that only save time, or says how to where it may not. */
public final class OptionalIndexes {
  private static final Log LOG = Log.of(OptionalIndexes.class);

  private final Session session;
  private final Catalog catalog;
  private final boolean allowed;

  /**
   * @param allowed whether the settings permit DDL on state tables
   */
  public OptionalIndexes(Session session, Catalog catalog, boolean allowed) {
    this.session = session;
    this.catalog = catalog;
    this.allowed = allowed;
  }

  /**
   * Runs the statements of one index, or logs them. Call it outside a transaction.
   *
   * @param layout the name of the state table's layout
   * @param missing gives those statements, and none once the index is there
   * @param cost the start of a sentence on what happens without it
   */
  public void ensure(String layout, TableName state, SqlCallable<List<String>> missing, String cost)
      throws SQLException {
    List<String> statements = session.inSnapshot(missing);
    if (!statements.isEmpty() && !(allowed && create(layout, state, missing))) {
      LOG.warn("{} until you run: {};", cost, String.join("; ", statements));
    }
  }

  private boolean create(String layout, TableName state, SqlCallable<List<String>> missing)
      throws SQLException {
    try {
      return session
          .locks()
          .exclusively(
              () -> {
                // Another task's batch is waited for here, since DDL would give up on it.
                catalog.lock(List.of(layout));
                for (String statement : missing.call()) {
                  session.locks().changing(List.of(state), () -> session.execute(statement));
                }
                return true;
              });
    } catch (SQLException e) {
      if (session.dialect().classify(e) == ErrorKind.TRANSIENT) {
        throw e;
      }
      LOG.warn("Could not index {}: {}", state, session.dialect().describe(e));
      return false;
    }
  }
}
