package io.afterimage.views.query;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.util.List;

/** What a query reads rows from. A plan has only the two kinds that are stored. */
public sealed interface Relation {
  /** Tells apart the rows of a derived table, once it is stored. */
  SqlColumn ROW_ID = new SqlColumn("id", Type.of(Kind.INT64), "BIGINT");

  /** The columns that tell its rows apart, if any do. */
  default List<SqlColumn> key() {
    return List.of(ROW_ID);
  }

  /** The columns by which a write names its rows: the key, or else all. */
  default List<SqlColumn> identity() {
    return key();
  }

  /** A state table, with the name of its layout. */
  record BaseTable(String name, SqlTable table) implements Relation {
    @Override
    public List<SqlColumn> key() {
      return table.key();
    }

    @Override
    public List<SqlColumn> identity() {
      return key().isEmpty() ? table.columns() : key();
    }
  }

  /** The result of the plan's stage at that index. */
  record Intermediate(int stage) implements Relation {}

  /** The UNION ALL of queries that read no column from outside themselves. */
  record Derived(List<Query> branches) implements Relation {
    public Derived(Query query) {
      this(List.of(query));
    }
  }

  /** A join in parentheses, whose sources the query around it can read. */
  record Joined(List<Source> sources) implements Relation {}
}
