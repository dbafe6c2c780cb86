package io.afterimage.store.table;

import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.types.Bytes;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Lets several tasks write one table at the same time. Each has a lane there, which is a row of
 * {@code afterimage_lanes}. A task that shares the table locks only its own lane, and a sole writer
 * locks all.
 *
 * <p>Two batches must not work on one key at once. So each first commits a {@link Claim} to its
 * lane, and then reads those of the others. Of two that overlap, at least the later sees the other,
 * and starts again as the sole writer. A claim ends in the commit that stores its batch.
 *
 * <p>A lane also holds how far its task has come, so that tasks need not wait for each other on the
 * table's row of {@code afterimage_progress}.
 */
final class Lanes {
  private static final int CLAIM = 7;
  private static final int[] KEY_AND_CLAIM = {0, 1, CLAIM};

  private final Session session;
  private final OptionalInt own;
  private final SqlTable table;
  private final SqlTable withClaim;

  /** Those of the present attempt, by the tables that it shares. */
  private Map<String, Claim> claims = Map.of();

  /** The lanes of its tables, as they were once it had its locks. */
  private List<Row> rows = List.of();

  /** The lanes whose claims were in the way. If one still is later, its task may have died. */
  private final Set<Row> met = new HashSet<>();

  /** With no lane of its own, a writer never shares. */
  Lanes(Session session, OptionalInt own) {
    this.session = session;
    this.own = session.dialect().singleWriter() ? OptionalInt.empty() : own;
    table = new Bookkeeping(session.dialect()).lanes();
    withClaim =
        table.withColumns(IntStream.of(KEY_AND_CLAIM).mapToObj(table.columns()::get).toList());
  }

  OptionalInt own() {
    return own;
  }

  Set<String> shared() {
    return claims.keySet();
  }

  /** Begins an attempt that shares these tables, if any. Call it outside a transaction. */
  void claim(Map<String, Claim> byTable) throws SQLException {
    claims = new TreeMap<>(byTable);
    if (claims.isEmpty()) {
      return;
    }
    List<Row> updates = new ArrayList<>();
    claims.forEach((name, claim) -> updates.add(keyOf(name).followedBy(claim.pack())));
    try {
      session.runInTransaction(
          () -> {
            session.update(withClaim, updates);
            session.waiveDurability();
          });
    } catch (SQLException e) {
      // The wait for the table's own lock can tell who is in the way.
      if (session.dialect().isLockTimeout(e)) {
        throw new CannotShareException();
      }
      throw e;
    }
  }

  /** Reads the lanes of the tables that have just been locked, and checks the claims. */
  void read(Set<String> tables) throws SQLException {
    rows = TableProgress.lanes(session, tables);
    int standing = 0;
    for (Row row : rows) {
      Claim claim = claims.get(row.text(0));
      if (claim != null && row.get(CLAIM) instanceof Bytes stored) {
        if (!isOwn(row) && claim.meets(stored)) {
          met.add(row);
          throw new CannotShareException();
        }
        standing += isOwn(row) && stored.equals(claim.pack()) ? 1 : 0;
      }
    }
    // A zombie has the same lane as its successor, and a sole writer clears a claim that it has
    // met.
    if (standing < claims.size()) {
      throw new CannotShareException();
    }
  }

  /**
   * The progress of those locked tables that have any. The lanes were read first, so it covers
   * every batch whose claim had ended by then.
   */
  Map<String, TableProgress> progress(Set<String> tables) throws SQLException {
    return TableProgress.read(session, tables, rows);
  }

  /**
   * Stores how far the tables that were written have come, and ends the claims.
   *
   * @param moved of those that have come further
   */
  void save(Set<String> written, Map<String, TableProgress> moved) throws SQLException {
    Map<String, TableProgress> alone = new LinkedHashMap<>(moved);
    alone.keySet().removeAll(shared());
    TableProgress.write(session, alone);
    if (own.isEmpty()) {
      return;
    }
    List<Row> reached = new ArrayList<>();
    Map<String, TableProgress> beside = new LinkedHashMap<>();
    Set<String> withNoLane = new TreeSet<>(written);
    for (Row row : rows) {
      String name = row.text(0);
      boolean isShared = claims.containsKey(name);
      TableProgress progress = moved.get(name);
      if (isOwn(row)) {
        withNoLane.remove(name);
      }
      if (isShared && isOwn(row) && progress != null) {
        reached.add(progress.toLane(keyOf(name)));
        beside.put(name, progress);
      } else if (row.get(CLAIM) != null && (isOwn(row) || (!isShared && met.contains(row)))) {
        reached.add(row.with(CLAIM, null));
      }
    }
    met.clear();
    // Only a sole writer adds a lane, so that whoever has locked all of them has missed none.
    withNoLane.forEach(name -> reached.add(TableProgress.NONE.toLane(keyOf(name))));
    session.upsert(table, reached);
    TableProgress.writeWhereFree(session, beside);
  }

  private boolean isOwn(Row lane) {
    return own.isPresent() && lane.number(1) == own.getAsInt();
  }

  private Row keyOf(String name) {
    return Row.of(name, (long) own.getAsInt());
  }
}
