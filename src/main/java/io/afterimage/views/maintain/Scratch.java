package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.views.query.Term;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A table of signed rows that is empty between writes.
 *
 * @param columns their names, with the expressions that give their types and values
 */
record Scratch(String name, Map<String, String> columns) {
  /** The columns that it has besides. */
  static final Map<String, String> BOOKKEEPING = Map.of("weight", "BIGINT", "group_id", "BIGINT");

  /** With a column for each term, named by the prefix and its index. */
  static Map<String, String> numbered(String prefix, List<? extends Term> terms) {
    Map<String, String> columns = new LinkedHashMap<>();
    terms.forEach(term -> columns.put(prefix + columns.size(), term.sql()));
    return columns;
  }

  List<String> names() {
    return List.copyOf(columns.keySet());
  }

  String select(String fromWhere) {
    return columns.entrySet().stream()
        .map(column -> column.getValue() + " AS " + column.getKey())
        .collect(joining(", ", "SELECT ", fromWhere));
  }

  String insert(int weight, String fromWhere) {
    return insert(weight, columns.values(), fromWhere);
  }

  String insert(int weight, Collection<String> values, String fromWhere) {
    return "INSERT INTO %s (weight, %s) SELECT %s, %s%s"
        .formatted(name, String.join(", ", names()), weight, String.join(", ", values), fromWhere);
  }
}
