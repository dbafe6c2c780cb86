package io.afterimage.schema.naming;

import io.afterimage.schema.definition.CatalogEntry;
import io.afterimage.schema.definition.CatalogFormat;
import io.afterimage.schema.definition.CatalogRows;
import io.afterimage.schema.definition.CatalogRows.Naming;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The names of the bookkeeping, and of all that stands for each source table. It reads the whole
 * catalog once, and after that only the tables that have been named since.
 */
public final class TakenNames {
  private static final long UNREAD = -1;

  private final Ddl ddl;
  private final CatalogRows rows;
  private final Set<TableName> bookkeeping = new HashSet<>();
  private final Map<String, List<TableName>> byOwner = new HashMap<>();
  private final Map<TableName, String> owners = new HashMap<>();
  private long serial = UNREAD;

  public TakenNames(Ddl ddl, CatalogRows rows) {
    this.ddl = ddl;
    this.rows = rows;
    reserve(CatalogFormat.TABLE);
    rows.tables().forEach(table -> reserve(table.name()));
  }

  public void reserve(TableName name) {
    bookkeeping.add(comparable(name));
  }

  /** Makes these the names of a source table, and frees those that it had. */
  public void assign(String table, Collection<TableName> names) {
    byOwner.getOrDefault(table, List.of()).forEach(name -> owners.remove(name, table));
    List<TableName> comparable = names.stream().map(this::comparable).toList();
    comparable.forEach(name -> owners.put(name, table));
    byOwner.put(table, comparable);
  }

  boolean byAnotherThan(String table, TableName name) {
    TableName wanted = comparable(name);
    return bookkeeping.contains(wanted) || !owners.getOrDefault(wanted, table).equals(table);
  }

  /** Catches up with the database. The transaction must not have named a table itself. */
  public TakenNames current() throws SQLException {
    if (serial == UNREAD) {
      long last = rows.lastNaming();
      rows.readAll().forEach(entry -> assign(entry.name(), entry.names()));
      serial = last;
    }
    Optional<Naming> next = rows.namingAfter(serial);
    while (next.isPresent()) {
      String table = next.get().table();
      assign(table, rows.read(table).map(CatalogEntry::names).orElse(Set.of()));
      serial = next.get().serial();
      next = rows.namingAfter(serial);
    }
    return this;
  }

  private TableName comparable(TableName name) {
    return new TableName(name.schema(), Namespace.comparable(ddl, name.name()));
  }
}
