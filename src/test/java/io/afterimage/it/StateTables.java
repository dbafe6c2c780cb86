package io.afterimage.it;

import io.afterimage.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Describes a database's state tables in lines that can be compared: columns, keys and rows. */
final class StateTables {
  private StateTables() {}

  static List<String> of(TestDatabase database) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Connection connection = database.connect();
        ResultSet tables =
            connection
                .getMetaData()
                .getTables(connection.getCatalog(), null, "%", new String[] {"TABLE"})) {
      while (tables.next()) {
        String name = tables.getString("TABLE_NAME");
        if (!name.startsWith("afterimage_") && !name.endsWith("_changelog")) {
          describe(connection, tables.getString("TABLE_SCHEM"), name, lines);
        }
      }
    }
    return lines;
  }

  private static void describe(
      Connection connection, String schema, String table, List<String> lines) throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    String name = schema == null ? table : schema + "." + table;
    try (ResultSet columns = metadata.getColumns(connection.getCatalog(), schema, table, "%")) {
      while (columns.next()) {
        lines.add(
            name
                + " column "
                + cells(
                    columns,
                    "ORDINAL_POSITION",
                    "COLUMN_NAME",
                    "TYPE_NAME",
                    "COLUMN_SIZE",
                    "DECIMAL_DIGITS",
                    "IS_NULLABLE",
                    "COLUMN_DEF"));
      }
    }
    try (ResultSet key = metadata.getPrimaryKeys(connection.getCatalog(), schema, table)) {
      while (key.next()) {
        lines.add(name + " key " + cells(key, "KEY_SEQ", "COLUMN_NAME"));
      }
    }
    String quote = metadata.getIdentifierQuoteString();
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT * FROM " + quote + name.replace(".", quote + "." + quote) + quote)) {
      while (rows.next()) {
        List<String> values = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          values.add(rows.getString(i));
        }
        lines.add(name + " row " + values);
      }
    }
  }

  private static List<String> cells(ResultSet row, String... labels) throws SQLException {
    List<String> cells = new ArrayList<>();
    for (String label : labels) {
      cells.add(row.getString(label));
    }
    return cells;
  }
}
