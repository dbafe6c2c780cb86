package io.afterimage.signal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.Suspect;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.store.table.TableMetadata;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The signals that ask for an incremental snapshot of one state table: one for each source table
 * that feeds it.
 *
 * @param keys how many suspect keys they ask for; null for the whole table
 */
public record SnapshotRequest(String table, List<Signal> signals, @Nullable Long keys) {
  static final int MOST_KEYS = 500;

  /**
   * One record of the signal topic.
   *
   * @param server the record's key, by which a source connector knows its own signals
   * @param json the record's value. It may hold keys, and so must not be logged.
   */
  public record Signal(String server, String collection, String json) {
    @Override
    public String toString() {
      return collection + " on " + server;
    }
  }

  /**
   * Asks for the keys that have these marks, or else for the whole table: if there are no marks or
   * too many, or one is about no key, or a key cannot be written as SQL. It reads in the caller's
   * transaction.
   *
   * @throws OperatorException if the table can have no incremental snapshot
   */
  public static SnapshotRequest of(Session session, TableLayout layout, List<SuspectSummary> marks)
      throws SQLException {
    List<SourceCollection> sources = sourcesOf(session, layout);
    List<Row> keys = markedKeys(session, layout, marks);
    List<Signal> filtered = new ArrayList<>();
    // The source knows nothing of a hashed key.
    if (!keys.isEmpty()
        && IntStream.of(layout.keyColumns()).noneMatch(layout.privacy().hashed()::containsKey)) {
      List<String> columns =
          IntStream.of(layout.keyColumns()).mapToObj(i -> layout.columns().get(i).name()).toList();
      List<Row> asked = withLiveKey(session, layout, keys);
      for (SourceCollection source : sources) {
        KeyFilter.of(source.kind(), columns, asked).ifPresent(f -> filtered.add(signal(source, f)));
      }
    }
    return filtered.size() == sources.size()
        ? new SnapshotRequest(layout.name(), filtered, (long) keys.size())
        : new SnapshotRequest(
            layout.name(), sources.stream().map(each -> signal(each, null)).toList(), null);
  }

  private static List<SourceCollection> sourcesOf(Session session, TableLayout layout)
      throws SQLException {
    if (!layout.hasKey()) {
      throw new OperatorException(
          "Table %s has no key, which an incremental snapshot needs.".formatted(layout.name()));
    }
    // One source table can have several streams, as when only some of its events have a position.
    Map<List<String>, SourceCollection> sources = new LinkedHashMap<>();
    for (SourceStream stream : TableMetadata.read(session, layout.name()).streams()) {
      SourceCollection.of(stream)
          .ifPresent(found -> sources.putIfAbsent(List.of(found.server(), found.name()), found));
    }
    if (sources.isEmpty()) {
      throw new OperatorException(
          "The events of table %s name no Debezium connector and table that a signal could reach."
              .formatted(layout.name()));
    }
    return List.copyOf(sources.values());
  }

  /** None where the whole table must be read. */
  private static List<Row> markedKeys(
      Session session, TableLayout layout, List<SuspectSummary> marks) throws SQLException {
    Set<Row> keys = new LinkedHashSet<>();
    for (SuspectSummary summary : marks) {
      List<Row> found = summary.keys(session, layout, MOST_KEYS);
      keys.addAll(found);
      if (summary.reason().snapshot() != Suspect.Snapshot.OF_KEYS
          || found.size() < summary.count()
          || keys.size() > MOST_KEYS) {
        return List.of();
      }
    }
    return List.copyOf(keys);
  }

  /** A deleted key gets no read, and its mark ends with that of any other key. */
  private static List<Row> withLiveKey(Session session, TableLayout layout, List<Row> keys)
      throws SQLException {
    SqlTable state = layout.state().keyOnly();
    List<Row> asked = new ArrayList<>(keys);
    if (Cells.find(session, state, keys).isEmpty()) {
      asked.addAll(session.page(state, null, 1));
    }
    return asked;
  }

  private static Signal signal(SourceCollection source, @Nullable String filter) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", UUID.randomUUID().toString())
            .put("type", "execute-snapshot");
    ObjectNode data = json.putObject("data").put("type", "incremental");
    data.putArray("data-collections").add(source.entry());
    if (filter != null) {
      data.putArray("additional-conditions")
          .addObject()
          .put("data-collection", source.pattern())
          .put("filter", filter);
    }
    return new Signal(source.server(), source.name(), json.toString());
  }

  static String scope(@Nullable Long keys) {
    return keys == null ? "the whole table" : keys + (keys == 1 ? " suspect key" : " suspect keys");
  }

  /** What was asked for, and of whom. It holds no row's values. */
  @Override
  public String toString() {
    return "%s: asked for an incremental snapshot of %s, from %s."
        .formatted(
            table, scope(keys), signals.stream().map(Signal::toString).collect(joining(" and ")));
  }
}
