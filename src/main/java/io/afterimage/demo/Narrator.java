package io.afterimage.demo;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;

/** Prints the demo's progress and its tables. */
final class Narrator {
  private final PrintWriter out;

  Narrator(PrintWriter out) {
    this.out = out;
  }

  void say(String text) {
    List.of(text.split("\n", -1)).forEach(out::println);
    out.flush();
  }

  /** Names a slow step before it starts, and says how long it took. */
  <T> T step(String title, Supplier<T> work) {
    out.printf("%-28s", title);
    out.flush();
    long start = System.nanoTime();
    try {
      T result = work.get();
      out.printf(Locale.ROOT, "%4.1f s", (System.nanoTime() - start) / 1e9);
      return result;
    } finally {
      say("");
    }
  }

  void table(Connection database, String title, String sql) throws SQLException {
    List<List<String>> lines = query(database, sql);
    int[] widths = new int[lines.get(0).size()];
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], line.get(i).length());
      }
    }
    say("\n" + title);
    for (List<String> line : lines) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        text.append("  ").append(line.get(i)).append(" ".repeat(widths[i] - line.get(i).length()));
      }
      say(text.toString().stripTrailing());
    }
  }

  /** The column names, then the rows. */
  static List<List<String>> query(Connection database, String sql) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      ResultSetMetaData columns = result.getMetaData();
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        names.add(columns.getColumnLabel(i));
      }
      List<List<String>> lines = new ArrayList<>(List.of(names));
      while (result.next()) {
        List<String> cells = new ArrayList<>();
        for (int i = 1; i <= names.size(); i++) {
          cells.add(Objects.requireNonNullElse(result.getString(i), "-"));
        }
        lines.add(cells);
      }
      return lines;
    }
  }
}
