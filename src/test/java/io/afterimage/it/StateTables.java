package io.afterimage.it;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the state tables of a PostgreSQL or MariaDB database are and hold, as facts with names such
 * as {@code orders.total type}.
 */
record StateTables(Map<String, String> definition, Map<String, String> rows) {
  private static final String POSTGRESQL_TYPE =
      """
      SELECT format_type(atttypid, atttypmod) FROM pg_attribute
      WHERE attrelid = '%s'::regclass AND attname = '%s'""";
  private static final String MARIADB_TYPE =
      """
      SELECT column_type FROM information_schema.columns
      WHERE table_schema = database() AND concat('`', table_name, '`') = '%s'
        AND column_name = '%s'""";

  static StateTables of(TestDatabase database) throws SQLException {
    var found = new StateTables(new TreeMap<>(), new TreeMap<>());
    try (Connection connection = database.connect();
        ResultSet tables =
            connection
                .getMetaData()
                .getTables(connection.getCatalog(), null, "%", new String[] {"TABLE"})) {
      while (tables.next()) {
        String name = tables.getString("TABLE_NAME");
        if (!name.startsWith("afterimage_") && !name.endsWith("_changelog")) {
          found.add(database.engine(), connection, tables.getString("TABLE_SCHEM"), name);
        }
      }
    }
    return found;
  }

  /** Each fact that is not the same in both, as {@code name: here -> there}. */
  List<String> differences(StateTables other) {
    List<String> differences = differences(definition, other.definition);
    differences.addAll(differences(rows, other.rows));
    return differences;
  }

  private static List<String> differences(Map<String, String> here, Map<String, String> there) {
    var names = new TreeSet<>(here.keySet());
    names.addAll(there.keySet());
    List<String> differences = new ArrayList<>();
    for (String name : names) {
      if (!Objects.equals(here.get(name), there.get(name))) {
        differences.add(name + ": " + here.get(name) + " -> " + there.get(name));
      }
    }
    return differences;
  }

  private void add(Engine engine, Connection connection, String schema, String table)
      throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    String name = schema == null || schema.equals("public") ? table : schema + "." + table;
    String quote = metadata.getIdentifierQuoteString();
    String quoted = quote + name.replace(".", quote + "." + quote) + quote;
    String typeQuery = engine == Engine.POSTGRESQL ? POSTGRESQL_TYPE : MARIADB_TYPE;
    List<String> names = new ArrayList<>();
    try (ResultSet columns = metadata.getColumns(connection.getCatalog(), schema, table, "%")) {
      while (columns.next()) {
        String column = columns.getString("COLUMN_NAME");
        String prefix = name + "." + column;
        names.add(column);
        definition.put(prefix + " nullable", columns.getString("IS_NULLABLE"));
        definition.put(prefix + " default", columns.getString("COLUMN_DEF"));
        definition.put(
            prefix + " type", query(connection, typeQuery.formatted(quoted, column)).get(0).get(0));
      }
    }
    definition.put(name + " columns", names.toString());
    try (ResultSet key = metadata.getPrimaryKeys(connection.getCatalog(), schema, table)) {
      while (key.next()) {
        definition.put(name + " key " + key.getString("KEY_SEQ"), key.getString("COLUMN_NAME"));
      }
    }
    List<List<String>> all = query(connection, "SELECT * FROM " + quoted);
    all.sort(Comparator.comparing(List::toString));
    for (List<String> row : all) {
      for (int i = 0; i < row.size(); i++) {
        rows.merge(name + "." + names.get(i) + " values", row.get(i), (a, b) -> a + "|" + b);
      }
    }
  }

  private static List<List<String>> query(Connection connection, String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(Objects.requireNonNullElse(result.getString(i), "NULL"));
        }
        rows.add(row);
      }
    }
    return rows;
  }
}
