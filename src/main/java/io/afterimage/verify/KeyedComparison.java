package io.afterimage.verify;

import io.afterimage.sql.SqlTable;
import io.afterimage.store.table.RowDifference;
import io.afterimage.store.table.StoredTable;
import io.afterimage.types.Row;
import io.afterimage.types.ValueEquality;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks each side in its own order of keys and looks the rows up in the other, so the two need not
 * sort alike. A row that differs is only a suspect until the connector has had time to catch up.
 */
final class KeyedComparison {
  private static final int MOST_SUSPECTS = 10_000;
  private static final int LOOKS = 10;

  /** One key's rows as they were at first, and whether each side has moved since. */
  private static final class Suspect {
    final Row key;
    final @Nullable Row source;
    final @Nullable Row state;
    RowDifference difference;
    boolean sourceMoved;
    boolean stateMoved;

    Suspect(RowDifference difference, @Nullable Row source, @Nullable Row state) {
      key = difference.id();
      this.difference = difference;
      this.source = source;
      this.state = state;
    }
  }

  private final TablePair sides;
  private final SqlTable state;
  private final ValueEquality equality;
  private List<Suspect> suspects = new ArrayList<>();
  private long changing;

  KeyedComparison(TablePair sides) {
    this.sides = sides;
    state = sides.layout().state();
    equality = sides.likeness();
  }

  void run() throws SQLException {
    for (SourceTable source : sides.sources()) {
      walkSource(source);
    }
    if (sides.whole()) {
      walkState();
    }
    lookAgain();
    if (changing > 0) {
      sides
          .findings()
          .note("rows that kept changing on both sides, and were not judged: " + changing);
    }
  }

  private void walkSource(SourceTable source) throws SQLException {
    List<Row> rows = source.page(null);
    while (!rows.isEmpty()) {
      List<Row> keys = rows.stream().map(row -> row.select(sides.layout().keyColumns())).toList();
      @Nullable Row[] held = inState(keys);
      for (int i = 0; i < held.length; i++) {
        suspect(keys.get(i), rows.get(i), held[i]);
      }
      sides.findings().checked(keys.size());
      finishPage(keys);
      rows = source.page(keys.get(keys.size() - 1));
    }
  }

  private void walkState() throws SQLException {
    List<Row> rows = statePage(null);
    while (!rows.isEmpty()) {
      List<Row> keys = rows.stream().map(row -> row.select(sides.layout().keyColumns())).toList();
      @Nullable Row[] found = inSource(keys);
      for (int i = 0; i < found.length; i++) {
        if (found[i] == null) {
          suspect(keys.get(i), null, rows.get(i));
        }
      }
      finishPage(keys);
      rows = statePage(keys.get(keys.size() - 1));
    }
  }

  private List<Row> statePage(@Nullable Row afterKey) throws SQLException {
    return sides.read(() -> sides.destination().page(state, afterKey, StoredTable.PAGE));
  }

  private void finishPage(List<Row> keys) throws SQLException {
    sides.progress().accept(keys.size());
    if (suspects.size() >= MOST_SUSPECTS) {
      lookAgain();
    }
  }

  private void suspect(Row key, @Nullable Row source, @Nullable Row held) {
    compare(key, source, held)
        .ifPresent(difference -> suspects.add(new Suspect(difference, source, held)));
  }

  private void lookAgain() throws SQLException {
    for (int look = 0;
        look < (sides.patience().isZero() ? 1 : LOOKS) && !suspects.isEmpty();
        look++) {
      TablePair.pause(sides.patience().dividedBy(LOOKS));
      suspects = stillSuspect();
    }
    for (Suspect suspect : suspects) {
      if (suspect.sourceMoved && suspect.stateMoved) {
        changing++;
      } else {
        sides.findings().add(suspect.difference);
      }
    }
    suspects = new ArrayList<>();
  }

  /** A row is cleared once the state has what the source has now, or had at first. */
  private List<Suspect> stillSuspect() throws SQLException {
    List<Row> keys = suspects.stream().map(suspect -> suspect.key).toList();
    @Nullable Row[] source = inSource(keys);
    @Nullable Row[] held = inState(keys);
    List<Suspect> left = new ArrayList<>();
    for (int i = 0; i < held.length; i++) {
      Suspect suspect = suspects.get(i);
      Optional<RowDifference> now = compare(suspect.key, source[i], held[i]);
      if (now.isPresent() && compare(suspect.key, suspect.source, held[i]).isPresent()) {
        suspect.difference = now.get();
        suspect.sourceMoved |= !Objects.equals(suspect.source, source[i]);
        suspect.stateMoved |= !Objects.equals(suspect.state, held[i]);
        left.add(suspect);
      }
    }
    return left;
  }

  private Optional<RowDifference> compare(Row key, @Nullable Row source, @Nullable Row held) {
    if (source == null) {
      return held == null ? Optional.empty() : Optional.of(RowDifference.extra(key));
    }
    if (held == null) {
      return Optional.of(RowDifference.missing(key, source));
    }
    List<Integer> columns = equality.differences(source, held);
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(RowDifference.different(key, source, columns));
  }

  private @Nullable Row[] inSource(List<Row> keys) throws SQLException {
    @Nullable Row[] rows = new Row[keys.size()];
    for (SourceTable source : sides.sources()) {
      source.lookup(keys, rows);
    }
    return rows;
  }

  private @Nullable Row[] inState(List<Row> keys) throws SQLException {
    @Nullable Row[] rows = new Row[keys.size()];
    return sides.read(
        () -> {
          sides.destination().lookup(state, keys, (row, i) -> rows[i] = row);
          return rows;
        });
  }
}
