package io.afterimage.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The condition that a row's key sorts after a given key, by which a table is read in pages.
 *
 * @param parameters for each bind marker in the SQL, the index of the key's column that it takes
 */
public record KeysetCondition(String sql, List<Integer> parameters) {
  /** As in {@code (a, b) > (?, ?)}. */
  public static KeysetCondition byRowValue(List<String> columns, List<String> markers) {
    return new KeysetCondition(
        "(" + String.join(", ", columns) + ") > (" + String.join(", ", markers) + ")",
        IntStream.range(0, columns.size()).boxed().toList());
  }

  /** As in {@code (a > ? OR a = ? AND b > ?)}. */
  public static KeysetCondition byColumn(List<String> columns, List<String> markers) {
    int last = columns.size() - 1;
    StringBuilder sql = new StringBuilder();
    List<Integer> parameters = new ArrayList<>();
    for (int i = 0; i < last; i++) {
      sql.append("(%1$s > %2$s OR %1$s = %2$s AND ".formatted(columns.get(i), markers.get(i)));
      parameters.addAll(List.of(i, i));
    }
    sql.append(columns.get(last)).append(" > ").append(markers.get(last)).append(")".repeat(last));
    parameters.add(last);
    return new KeysetCondition(sql.toString(), parameters);
  }
}
