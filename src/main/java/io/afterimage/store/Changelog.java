package io.afterimage.store;

import io.afterimage.change.BeforeOrigin;
import io.afterimage.change.Cut;
import io.afterimage.change.Derivation;
import io.afterimage.change.Entry;
import io.afterimage.change.History;
import io.afterimage.change.Position;
import io.afterimage.change.Revision;
import io.afterimage.change.Row;
import io.afterimage.schema.Layout;
import io.afterimage.schema.LogColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;

/** The log that keeps every change with both images. */
final class Changelog implements KeyLog {
  /** How many keys, or entries without their images, are read at a time. */
  private static final int PAGE = 5000;

  /** Inserts are streamed, so rows up to this weight need no slices. */
  private static final int SMALL_ROW = 4096;

  private final Session session;
  private final SqlTable log;
  private final EntryRows rows;
  private final SqlTable byPosition;
  private final SqlTable bare;
  private final SqlTable withAfter;
  private final SqlColumn position;

  Changelog(Session session, Layout layout) {
    this.session = session;
    log = layout.log();
    rows = new EntryRows(layout);
    byPosition = rows.byPosition();
    bare = log.withColumns(rows.ownColumns());
    withAfter = log.withColumns(rows.ownAndAfterColumns());
    position = rows.column(LogColumn.POSITION);
  }

  @Override
  public List<History> ends(List<Row> keys, boolean withImages) throws SQLException {
    List<History> ends = new ArrayList<>(Collections.nCopies(keys.size(), History.EMPTY));
    session.lookupLast(
        withImages ? withAfter : bare,
        keys,
        position,
        (row, i) ->
            ends.set(
                i,
                History.after(
                    withImages ? rows.withAfter(keys.get(i), row) : EntryRows.bare(row))));
    return ends;
  }

  /** A key's history from a position on, with images, as far as that many open entries go. */
  History from(Row key, Position start, int limit) throws SQLException {
    return history(entries(key, "<", start, 1), entries(key, ">=", start, limit));
  }

  /** A key's next entries, with images. */
  List<Entry> after(Row key, Position done, int limit) throws SQLException {
    return entries(key, ">", done, limit);
  }

  /** A key's entries at these positions, with images. */
  List<Entry> at(Row key, List<Position> positions) throws SQLException {
    List<Entry> found = new ArrayList<>();
    lookup(
        positions.stream().map(each -> place(key, each)).toList(), (entry, i) -> found.add(entry));
    found.sort(Comparator.comparing(Entry::position));
    return found;
  }

  /** Gives the entries that stand at these {@linkplain #place places}, with images. */
  void lookup(List<Row> places, ObjIntConsumer<Entry> found) throws SQLException {
    session.lookup(byPosition, places, (row, i) -> found.accept(rows.entry(row), i));
  }

  /** Gives a key's entries from a position on, without images. */
  void forEachBare(Row key, Position start, Consumer<Entry> to) throws SQLException {
    List<Row> page = select(bare.columns(), key, ">=", start, PAGE);
    while (true) {
      page.forEach(row -> to.accept(EntryRows.bare(row)));
      if (page.size() < PAGE) {
        return;
      }
      page = select(bare.columns(), key, ">", EntryRows.bare(page.get(PAGE - 1)).position(), PAGE);
    }
  }

  long heaviestEntry(Row key) throws SQLException {
    return new Weighing(session, log).of("WHERE " + ofKey(), log.key(), key).heaviest();
  }

  private List<Entry> entries(Row key, String comparison, Position bound, int limit)
      throws SQLException {
    return select(log.columns(), key, comparison, bound, limit).stream().map(rows::entry).toList();
  }

  /** Those of a key's rows on one side of a position that are nearest to it. */
  private List<Row> select(
      List<SqlColumn> columns, Row key, String comparison, Position bound, int limit)
      throws SQLException {
    String sql =
        "SELECT %1$s FROM %2$s l WHERE %3$s AND l.%4$s %5$s %6$s ORDER BY l.%4$s%7$s LIMIT %8$s"
            .formatted(
                session.selectList("l", columns),
                session.dialect().quote(log.name()),
                ofKey(),
                quoted(LogColumn.POSITION),
                comparison,
                session.marker(position),
                comparison.equals("<") ? " DESC" : "",
                limit);
    return session.query(sql, columns, byPosition.key(), place(key, bound));
  }

  private String ofKey() {
    return log.key().stream()
        .map(column -> session.dialect().quote(column.name()) + " = " + session.marker(column))
        .collect(Collectors.joining(" AND "));
  }

  private static History history(List<Entry> below, List<Entry> above) {
    if (!below.isEmpty()) {
      return new History(below.get(0), above, null);
    }
    if (above.isEmpty()) {
      return History.EMPTY;
    }
    Entry first = above.get(0);
    if (first.has(Derivation.Flag.PRUNED)) {
      return new History(null, above, null);
    }
    // Whatever the first entry borrowed came from a row that the state held before our time.
    boolean borrowed =
        first.beforeOrigin() == BeforeOrigin.RESTORED
            || first.has(Derivation.Flag.BLANK_BEFORE)
            || first.derivation().borrows();
    return new History(null, above, borrowed ? first.before() : null);
  }

  /** Gives, some at a time, the keys with entries above a cut that did not know of it. */
  void forKeysDerivedAcross(Cut cut, Step<List<Row>> to) throws SQLException {
    List<Row> page = keysDerivedAcross(cut, Row.of());
    while (!page.isEmpty()) {
      to.accept(page);
      page = page.size() < PAGE ? List.of() : keysDerivedAcross(cut, page.get(PAGE - 1));
    }
  }

  /** Those that follow a key, or with an empty one the first. */
  private List<Row> keysDerivedAcross(Cut cut, Row done) throws SQLException {
    // A derivation that starts with the partition tells of nothing that history supplied.
    String derived =
        cut.reason() == Cut.Reason.SNAPSHOT
            ? quoted(LogColumn.OP) + " <> 'r'"
            : "(%s <> 'event' OR %s NOT LIKE 'q%%')"
                .formatted(quoted(LogColumn.BEFORE_ORIGIN), quoted(LogColumn.DERIVATION));
    String key = listOfKey(column -> "l." + session.dialect().quote(column.name()));
    String follows = "(%s) > (%s) AND ".formatted(key, listOfKey(session::marker));
    String sql =
        "SELECT %s FROM %s l WHERE %s%s > %s AND %s <> 't' AND %s GROUP BY %s ORDER BY %s LIMIT %s"
            .formatted(
                session.selectList("l", log.key()),
                session.dialect().quote(log.name()),
                done.size() == 0 ? "" : follows,
                quoted(LogColumn.POSITION),
                session.marker(position),
                quoted(LogColumn.OP),
                derived,
                key,
                key,
                PAGE);
    List<SqlColumn> parameters = done.size() == 0 ? List.of(position) : byPosition.key();
    return session.query(sql, log.key(), parameters, place(done, cut.position()));
  }

  private String listOfKey(Function<SqlColumn, String> words) {
    return log.key().stream().map(words).collect(Collectors.joining(", "));
  }

  private String quoted(LogColumn column) {
    return session.dialect().quote(rows.column(column).name());
  }

  @Override
  public void write(List<Revision> revisions, Budget budget) throws SQLException {
    List<Row> added = new ArrayList<>(revisions.size());
    List<Row> rewritten = new ArrayList<>();
    List<Row> removed = new ArrayList<>();
    for (Revision revision : revisions) {
      for (Entry entry : revision.added()) {
        added.add(rows.row(revision.key(), entry));
      }
      for (Entry entry : revision.rewritten()) {
        rewritten.add(rows.row(revision.key(), entry));
      }
      for (Entry entry : revision.removed()) {
        removed.add(place(revision.key(), entry.position()));
      }
    }
    session.delete(byPosition, removed);
    // Entries that share one large value in memory each send a copy of it.
    for (List<Row> slice : Slices.ofWeight(rewritten, Row::weight, budget.bytes())) {
      session.update(byPosition, slice);
    }
    for (List<Row> slice :
        Slices.ofWeight(added, row -> Math.max(0, row.weight() - SMALL_ROW), budget.bytes())) {
      session.insert(log, slice);
    }
  }

  @Override
  public void write(Cut truncate) throws SQLException {
    session.insert(log, List.of(rows.row(Row.of(), truncate.entry())));
  }

  /** What finds an entry in the index. */
  static Row place(Row key, Position position) {
    return key.followedBy(position.text());
  }
}
