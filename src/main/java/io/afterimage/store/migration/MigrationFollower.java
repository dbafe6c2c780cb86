package io.afterimage.store.migration;

import io.afterimage.change.Change;
import io.afterimage.change.SourceDdl;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.migration.Backfill;
import io.afterimage.change.migration.ColumnMigration;
import io.afterimage.change.migration.SchemaHistory;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.change.reduce.Witnesses;
import io.afterimage.store.bookkeeping.DoubtRecord;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows the source's migrations through one batch of one table. It hears the batch's witnesses,
 * writes what they prove, and marks what stays in doubt.
 */
public final class MigrationFollower {
  private final TableContext table;
  private final SchemaHistory history;

  private final Witnesses witnesses;
  private final DoubtMarks marks;

  /** As they stand before the batch is written. */
  private final List<Doubt> doubts;

  /** By a doubt's subject, a key that the batch has put into it. */
  private final Map<String, Row> newcomers = new HashMap<>();

  /** The keys whose row the batch has taken from before a migration. */
  private final Set<Row> oldKeys = new HashSet<>();

  /** The batch's row schemas must have been observed. */
  public MigrationFollower(TableContext table) throws SQLException {
    this.table = table;
    history = table.schemas().history();
    DoubtRecord record = table.schemas().doubts();
    for (int stream = 0; stream < table.rules().streams().size(); stream++) {
      SourceDdl replacement = history.lastReplacement(stream);
      if (replacement != null) {
        record.doubtRowsBelow(stream, replacement.position(), replacement.source().millis());
      }
    }

    witnesses = new Witnesses(table.rules());
    marks = new DoubtMarks(table);
    doubts = Doubt.of(table);
  }

  /** Takes what the batch did to one key. */
  public void see(KeyDelta delta) {
    ChangelogEntry current = delta.current();
    if (delta.added().isEmpty()) {
      return;
    }
    witnesses.count(delta);
    if (current == null || !delta.rowChanged()) {
      return;
    }
    for (Doubt doubt : doubts) {
      if (doubt.covers(current)) {
        newcomers.put(doubt.subject(), delta.key());
      }
    }
    if (witnesses.mayBeOld(current)) {
      oldKeys.add(delta.key());
    }
  }

  /** Takes the changes of a table with no key. */
  public void see(List<Change> changes) throws SQLException {
    for (int i = 0; i < changes.size() && !history.migrations().isEmpty(); i++) {
      Change change = changes.get(i);
      witnesses.count(
          change, table.metadata().idOf(change.stream()), change.positionIn(table.rules().epoch()));
    }
  }

  /** Ends the batch, once its changes are written. */
  public void finish() throws SQLException {
    if (table.layout().hasKey()) {
      backfill();
    }
    marks.update(Doubt.of(table), newcomers);
  }

  private void backfill() throws SQLException {
    Set<Backfill> outdated = new HashSet<>();
    for (ColumnMigration migration : history.migrations()) {
      if (migration.extent().moot() || marks.isDismissed(migration.id())) {
        continue;
      }
      if (outdated.contains(migration.correction())) {
        migration.markUnapplied();
      }
      if (copiesOverwrittenColumn(migration)) {
        continue;
      }
      Backfiller backfiller = new Backfiller(table, migration);
      if (migration.wanted().equals(migration.applied())) {
        backfiller.fillLate(oldKeys);
      } else {
        table.metadata().requireWholeTable();
        backfiller.fillAll();
        // If the column was renamed later, its successor must follow.
        outdated.add(new Backfill.CopyOf(migration.column()));
      }
    }
  }

  /** Whether a renamed column's old name has been used again, and its values here replaced. */
  private boolean copiesOverwrittenColumn(ColumnMigration migration) {
    return migration.wanted() instanceof Backfill.CopyOf copy
        && history.migrations().stream()
            .filter(other -> other.column() == copy.column() && other.correction() != null)
            .anyMatch(other -> !migration.extent().boundary().isAfter(other.extent().boundary()));
  }
}
