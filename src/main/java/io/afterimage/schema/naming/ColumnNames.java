package io.afterimage.schema.naming;

import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.ColumnDefinition;
import io.afterimage.schema.layout.ColumnDefinition.PhysicalNames;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.PlannedTables;
import io.afterimage.schema.layout.TableDefinition;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.ExistingTable;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives new columns their names, and takes up the columns that the state table has already. */
public final class ColumnNames {
  private final MetadataCache metadata;
  private final TableDefinition table;
  private final Namespace stateNames;
  private final Namespace logNames;
  private final Set<String> used = new HashSet<>();

  public ColumnNames(MetadataCache metadata, TableDefinition table) {
    this.metadata = metadata;
    this.table = table;
    stateNames = new Namespace(metadata.ddl(), metadata.ddl().systemColumns());
    logNames = new Namespace(metadata.ddl(), metadata.ddl().systemColumns());
    Arrays.stream(ChangelogColumn.values())
        .map(ChangelogColumn::columnName)
        .forEach(logNames::reserve);
    logNames.reserve(PlannedTables.CARRIED);
    for (ColumnDefinition column : table.columns()) {
      if (column.physicalNames() != null) {
        use(column.physicalNames().state());
        column.physicalNames().log().forEach(logNames::reserve);
      }
    }
  }

  /** The table with a place for every column. */
  public TableDefinition named(boolean inferred) throws SQLException {
    List<ColumnDefinition> columns = new ArrayList<>(table.columns());
    Map<Integer, ExistingColumn> found = findExisting();
    // Images first, so that it is a key's column that gives way to one.
    List<Integer> order = new ArrayList<>(table.valueColumns());
    order.addAll(table.key());
    Map<Integer, List<String>> logs = new HashMap<>();
    for (int index : order) {
      if (columns.get(index).physicalNames() == null) {
        logs.put(index, logNames(name(index), table.key().contains(index)));
      }
    }
    for (int index = 0; index < columns.size(); index++) {
      List<String> log = logs.get(index);
      ExistingColumn existing = found.get(index);
      ColumnDefinition column = columns.get(index);
      if (log != null && existing != null) {
        column =
            typedFor(column, existing, inferred)
                .named(new PhysicalNames(existing.name(), log, true));
      } else if (log != null) {
        column = column.named(new PhysicalNames(stateNames.claim(name(index)), log, false));
      }
      columns.set(index, column);
    }
    return table.with(columns);
  }

  /** The names under which a column's values are kept when another takes over its own. */
  public ColumnDefinition setAside(ColumnDefinition column) {
    String suffix = "_was_" + Types.name(Type.of(kindOf(column.type())));
    PhysicalNames names = column.names();
    String state = stateNames.claim(names.state(), stem -> stem + suffix);
    List<String> log = names.log().stream().map(n -> logNames.claim(n, s -> s + suffix)).toList();
    return column.setAside(state, new PhysicalNames(state, log, names.found()));
  }

  private static Kind kindOf(Type type) {
    return type.element() == null ? type.kind() : kindOf(type.element());
  }

  /** An exact name goes before one that differs in letter case. */
  private Map<Integer, ExistingColumn> findExisting() throws SQLException {
    Map<Integer, ExistingColumn> found = new HashMap<>();
    Optional<ExistingTable> state = metadata.table(table.tables().state());
    for (boolean exact : state.isEmpty() ? new boolean[0] : new boolean[] {true, false}) {
      for (int index = 0; index < table.columns().size(); index++) {
        if (table.columns().get(index).physicalNames() == null && !found.containsKey(index)) {
          String wanted = Namespace.shortened(metadata.ddl(), name(index), stem -> stem);
          ExistingColumn column = state.orElseThrow().column(wanted).orElse(null);
          if (column != null && (!exact || column.name().equals(wanted)) && use(column.name())) {
            found.put(index, column);
          }
        }
      }
    }
    return found;
  }

  private boolean use(String stateName) {
    stateNames.reserve(stateName);
    return used.add(stateName);
  }

  /** Where the column is wider than the events say, its rows may be too. */
  private ColumnDefinition typedFor(
      ColumnDefinition column, ExistingColumn existing, boolean inferred) {
    Type type = column.type();
    boolean accepted = metadata.ddl().accepts(existing.sqlType(), type);
    boolean guessed = inferred && existing.type().kind() != Kind.TEXT;
    boolean wider = type.kind() != Kind.UNKNOWN && Types.holds(existing.type(), type);
    return wider && (!accepted || guessed) ? column.widenedTo(existing.type(), false) : column;
  }

  private List<String> logNames(String name, boolean key) {
    if (key) {
      String prefix = logNames.isTaken(name) ? "key_" : "";
      return List.of(logNames.claim(name, stem -> prefix + stem));
    }
    return List.of(
        logNames.claim(name, stem -> "before_" + stem),
        logNames.claim(name, stem -> "after_" + stem));
  }

  private String name(int index) {
    Column column = table.columns().get(index).column();
    return metadata.columnCase(column.name());
  }
}
