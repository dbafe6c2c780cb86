package io.afterimage.schema.evolution;

import io.afterimage.schema.layout.TableDefinition;
import java.sql.SQLException;
import java.util.List;

/**
 * A change at the source that no widening can follow. The operator sets the old data aside, and the
 * tables themselves show when that is done.
 */
sealed interface UnsafeChange permits KeyColumnsChange, TypeChange {
  /** What happened, and what the statements will do about it. */
  String cause();

  /** What is left for the operator to run; nothing once it is done. */
  List<String> statements() throws SQLException;

  /** The table as the operator's statements left it. */
  TableDefinition afterStatements() throws SQLException;

  /** The table that goes on from there. */
  TableDefinition continued() throws SQLException;
}
