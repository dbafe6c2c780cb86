package io.afterimage.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.TestStore;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Holds views against their own SQL run afresh, and remembers what each has shown. */
final class Oracle {
  private final Map<String, String> queries;
  private final Map<String, Set<List<String>>> seen = new HashMap<>();

  /** Takes each view's name and a query that the database itself can run. */
  Oracle(Map<String, String> queries) {
    this.queries = new TreeMap<>(queries);
  }

  void check(TestStore store, String when) throws SQLException {
    for (Map.Entry<String, String> view : queries.entrySet()) {
      List<String> kept = sorted(store.lines("SELECT * FROM " + view.getKey()));
      assertThat(kept)
          .as("%s after %s: %s", view.getKey(), when, view.getValue())
          .isEqualTo(sorted(store.lines(view.getValue())));
      seen.computeIfAbsent(view.getKey(), name -> new HashSet<>()).add(kept);
    }
  }

  /** The views whose rows were the same at every check, and which therefore prove little. */
  List<String> unchanged() {
    return queries.keySet().stream().filter(view -> seen.get(view).size() < 2).toList();
  }

  private static List<String> sorted(List<String> lines) {
    return lines.stream().sorted().toList();
  }
}
