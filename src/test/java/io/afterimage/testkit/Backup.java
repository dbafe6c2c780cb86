package io.afterimage.testkit;

import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of a database at one moment, as a standby that stopped following would hold them. */
public final class Backup {
  private final TestDatabase database;
  private final Map<String, List<Object[]>> tables = new LinkedHashMap<>();

  private Backup(TestDatabase database) {
    this.database = database;
  }

  public static Backup of(TestDatabase database) {
    Backup backup = new Backup(database);
    List<String> names = new Dump(database).tables();
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      if (database.engine() == Engine.POSTGRESQL) {
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      }
      connection.setAutoCommit(false);
      for (String table : names) {
        backup.tables.put(table, rows(statement, table));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return backup;
  }

  private static List<Object[]> rows(Statement statement, String table) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    try (ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      while (result.next()) {
        Object[] row = new Object[result.getMetaData().getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          Object value = result.getObject(i + 1);
          row[i] = value instanceof Blob ? result.getBytes(i + 1) : value;
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Takes the database back to that moment, in one transaction. Its tables must be the same. */
  public void restore() {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (Map.Entry<String, List<Object[]>> table : tables.entrySet()) {
        statement.execute("DELETE FROM " + table.getKey());
        for (Object[] row : table.getValue()) {
          insert(connection, table.getKey(), row);
        }
      }
      connection.commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void insert(Connection connection, String table, Object[] row)
      throws SQLException {
    String markers = String.join(", ", Collections.nCopies(row.length, "?"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + table + " VALUES (" + markers + ")")) {
      for (int i = 0; i < row.length; i++) {
        insert.setObject(i + 1, row[i]);
      }
      insert.executeUpdate();
    }
  }
}
