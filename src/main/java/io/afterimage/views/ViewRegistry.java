package io.afterimage.views;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.views.plan.Names;
import io.afterimage.views.plan.Plan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The views that the database holds. Every writer follows these, whatever its own settings say. */
final class ViewRegistry {
  /**
   * One view.
   *
   * @param connector the one whose settings name it, if any
   * @param signature of the plan that its tables are current for; null while they are not
   * @param helpers its other tables; null until its own table is ours
   */
  record StoredView(
      String name,
      String sql,
      @Nullable String connector,
      @Nullable String signature,
      @Nullable List<String> helpers) {

    /** An entry that only remembers that the table is ours, should the view come back. */
    static StoredView retired(String name) {
      return new StoredView(name, "", null, null, List.of());
    }

    /** Whether that connector named it, and no longer does. */
    boolean isGivenUpBy(@Nullable String owner, Set<String> configured) {
      return owner != null && owner.equals(connector) && !configured.contains(name);
    }

    boolean isRetired() {
      return sql.isEmpty();
    }

    /** Whether its tables are current for this plan. */
    boolean isBuiltFor(Optional<Plan> plan) {
      return plan.isPresent() && plan.get().signature().equals(signature);
    }

    TableName table() {
      return Names.tableOf(name);
    }

    StoredView with(@Nullable String newSignature, @Nullable List<String> newHelpers) {
      return new StoredView(name, sql, connector, newSignature, newHelpers);
    }
  }

  private final Session session;
  private final SqlTable table;

  ViewRegistry(Session session) {
    this.session = session;
    this.table = table(session.dialect());
  }

  static SqlTable table(Dialect dialect) {
    SqlColumn name = dialect.column("name", Type.of(Kind.TEXT, 255), true);
    Type text = Type.of(Kind.TEXT);
    return new SqlTable(
        new TableName(null, "afterimage_views"),
        List.of(
            name,
            dialect.column("query", text, false),
            dialect.column("connector", text, false),
            dialect.column("signature", text, false),
            dialect.column("helpers", text, false)),
        List.of(name));
  }

  /** Their SQL by their names, in a map that may be changed. */
  static Map<String, String> sqlOf(Collection<StoredView> entries) {
    Map<String, String> sql = new TreeMap<>();
    entries.forEach(entry -> sql.put(entry.name(), entry.sql()));
    return sql;
  }

  /** The same, as it will be once a task of that connector has started with these views. */
  static Map<String, String> sqlOf(
      Collection<StoredView> entries, @Nullable String connector, Map<String, String> configured) {
    Map<String, String> sql = sqlOf(entries);
    entries.stream()
        .filter(entry -> entry.isGivenUpBy(connector, configured.keySet()))
        .forEach(entry -> sql.put(entry.name(), ""));
    sql.putAll(configured);
    return sql;
  }

  Map<String, StoredView> read() throws SQLException {

    Map<String, StoredView> entries = new TreeMap<>();
    for (Row row : Select.from(session, table).rows()) {
      String name = (String) Objects.requireNonNull(row.get(0));
      entries.put(
          name,
          new StoredView(
              name,
              (String) Objects.requireNonNull(row.get(1)),
              (String) row.get(2),
              (String) row.get(3),
              row.get(4) instanceof String helpers ? helpers.lines().toList() : null));
    }
    return entries;
  }

  /** The tables that the views own. */
  List<TableName> tables() throws SQLException {
    List<TableName> tables = new ArrayList<>();
    for (StoredView entry : read().values()) {
      if (entry.helpers() != null) {
        tables.add(entry.table());
        entry.helpers().forEach(helper -> tables.add(new TableName(null, helper)));
      }
    }
    return tables;
  }

  /** As {@link #read}, for a command: the connector may not have made the table yet. */
  Collection<StoredView> readIfAny() throws SQLException {
    return session.ddl().exists(table.name()) ? read().values() : List.of();
  }

  void put(StoredView entry) throws SQLException {
    String helpers = entry.helpers() == null ? null : String.join("\n", entry.helpers());
    session.upsert(
        table,
        List.of(Row.of(entry.name(), entry.sql(), entry.connector(), entry.signature(), helpers)));
  }

  void remove(String name) throws SQLException {
    session.delete(table, List.of(Row.of(name)));
  }
}
