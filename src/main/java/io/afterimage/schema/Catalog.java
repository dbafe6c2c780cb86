package io.afterimage.schema;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The tables that this database holds for us, shared by every task that writes to it. */
public interface Catalog {
  /**
   * Creates those of these bookkeeping tables that are missing, and then declares the database to
   * be of this release's format, which earlier releases refuse. Commits.
   *
   * @throws OperatorException with the DDL to run, where the database refuses it
   */
  void upgrade(List<SqlTable> bookkeeping) throws SQLException;

  /** Creates a bookkeeping table, with its key as primary key, unless it exists. Commits. */
  void ensure(SqlTable bookkeeping) throws SQLException;

  /**
   * Makes the table hold events of these shapes, creating, adopting or evolving it. Call it outside
   * a transaction. It runs no statement for shapes that are known to fit. Given no shape it only
   * registers the name, so that it can be locked.
   *
   * @throws OperatorException with the DDL to run, where a change is unsafe or not allowed
   * @throws BlockedException where another session is in the way of a change
   */
  void prepare(String table, Collection<RowSchema> schemas) throws SQLException;

  /**
   * Lets the state hold NULL in the columns at these places. Call it outside a transaction.
   *
   * @throws OperatorException with the DDL to run, where the state may not be altered
   */
  void allowNull(String table, int[] indexes) throws SQLException;

  /** Creates again, empty, whichever of the table's own was dropped. Outside a transaction. */
  void repair(String table) throws SQLException;

  /**
   * As the first statement of a transaction, waits to be the only writer of these prepared tables
   * until it ends. One statement in the usual case, and always in one order.
   *
   * @return the present layouts, without the tables that have no columns yet
   */
  Map<String, Layout> lock(Collection<String> tables) throws SQLException;

  /** The present layouts of all tables, by name. Takes no lock and writes nothing. */
  List<Layout> layouts() throws SQLException;

  /** The state table that another sink left under this name, with its key typed by the shape. */
  Optional<SqlTable> foreignState(String table, RowSchema key) throws SQLException;
}
