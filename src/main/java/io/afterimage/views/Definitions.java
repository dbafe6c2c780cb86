package io.afterimage.views;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.util.LruCache;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.parse.ViewParser;
import io.afterimage.views.plan.Names;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.plan.Planner;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.ViewErrors;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The views' SQL and the tables that they may read, as both stood at one moment. Every batch asks
 * for the plans, so each is made once.
 */
final class Definitions {
  private static final int MAX_PARSED = 4096;

  private final LruCache<List<String>, ParsedView> parsed;
  private final Map<String, String> sqlByName;
  private final Names names;
  private final Map<String, Optional<Plan>> plans = new HashMap<>();

  /** With no table yet. It refuses SQL that no tables could make right. */
  Definitions(Map<String, String> sqlByName) {
    this(new LruCache<>(MAX_PARSED), sqlByName, List.of(), null);
    sqlByName.keySet().forEach(this::parse);
  }

  private Definitions(
      LruCache<List<String>, ParsedView> parsed,
      Map<String, String> sqlByName,
      List<BaseTable> tables,
      @Nullable String ownSchema) {
    this.parsed = parsed;
    this.sqlByName = sqlByName;
    this.names = new Names(tables, sqlByName.keySet(), this::parse, ownSchema);
  }

  /** Call it in a transaction. A retired view has empty SQL. */
  static Definitions of(Session session, Map<String, String> sqlByName, List<TableLayout> layouts)
      throws SQLException {
    return new Definitions(Map.of()).at(session, sqlByName, layouts);
  }

  /** The same for a later moment, with all that is known and still holds. */
  Definitions at(Session session, Map<String, String> sqlNow, List<TableLayout> layouts)
      throws SQLException {
    List<BaseTable> tables =
        layouts.stream().map(layout -> new BaseTable(layout.name(), layout.state())).toList();
    return sqlNow.equals(sqlByName) && tables.equals(names.tables())
        ? this
        : new Definitions(parsed, sqlNow, tables, session.ddl().ownSchema());
  }

  /** Nothing while one of its tables does not exist. */
  Optional<Plan> plan(String view, Session session) {
    return plans.computeIfAbsent(
        view,
        name -> {
          Reads reads = reads(name);
          for (String other : reads.views()) {
            if (isRetired(other)) {
              throw new ViewErrors(name)
                  .because("it reads the view " + other + ", which is no longer kept");
            }
          }
          return reads.missing().isEmpty()
              ? Optional.of(Planner.plan(name, names, session.dialect(), session.ddl()::fold))
              : Optional.empty();
        });
  }

  /**
   * What a view reads, also through other views.
   *
   * @param tables the names of the layouts of those that exist
   * @param missing the others, as the queries name them
   * @param views itself and those that it reads
   */
  record Reads(Set<String> tables, Set<String> missing, Set<String> views) {}

  Reads reads(String view) {
    Reads reads = new Reads(new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    follow(view, reads);
    return reads;
  }

  private void follow(String view, Reads reads) {
    if (!reads.views().add(view) || isRetired(view)) {
      return;
    }
    for (TableName name : parse(view).tables().distinct().toList()) {
      List<BaseTable> tables = names.tablesNamed(name);
      List<String> views = names.viewsNamed(name);
      tables.forEach(table -> reads.tables().add(table.name()));
      views.forEach(other -> follow(other, reads));
      if (tables.isEmpty() && views.isEmpty()) {
        reads.missing().add(name.toString());
      }
    }
  }

  /** These views, each behind those that it reads. */
  List<String> inOrder(Collection<String> views) {
    return views.stream().sorted(Comparator.comparing(view -> reads(view).views().size())).toList();
  }

  ParsedView parse(String view) {
    String sql = Objects.requireNonNull(sqlByName.get(view));
    return parsed.get(List.of(view, sql), key -> ViewParser.parse(view, sql));
  }

  private boolean isRetired(String view) {
    return Objects.requireNonNull(sqlByName.get(view)).isEmpty();
  }
}
