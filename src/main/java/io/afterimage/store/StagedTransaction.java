package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Delivery;
import io.afterimage.change.Position;
import io.afterimage.change.Row;
import io.afterimage.change.TransactionEnd;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of a source transaction that is not published yet. */
final class StagedTransaction {
  final String id;

  /** Its place among transactions; null while neither a change nor its end has told. */
  @Nullable Position order;

  /** Its end record; null until that comes. */
  @Nullable Delivery end;

  /** Whether to publish it as it is: an operator said so, or it stands for snapshot reads. */
  boolean released;

  /** Roughly what its changes weigh in memory. */
  long bytes;

  final Set<String> tables = new TreeSet<>();
  final Map<String, Long> expected = new TreeMap<>();
  final Map<String, Long> received = new TreeMap<>();

  /** Only an end's commit position is exact; the ranks of changes merely lie before it. */
  private boolean orderedByCommit;

  StagedTransaction(String id) {
    this.id = id;
  }

  void add(Change change, String collection, int epoch) {
    received.merge(collection, 1L, Long::sum);
    tables.add(change.table());
    bytes += change.delivery().bytes();
    Position rank = Position.of(epoch).then(change.rank());
    if (!orderedByCommit && (order == null || order.isAfter(rank))) {
      order = rank;
    }
  }

  void end(TransactionEnd event, int epoch) {
    if (end == null) {
      end = event.delivery();
      expected.putAll(event.counts());
      if (event.commit() != null) {
        order = Position.of(epoch, event.commit());
        orderedByCommit = true;
      }
    }
  }

  long size() {
    return received.values().stream().mapToLong(Long::longValue).sum();
  }

  /** What is missing, or null if the transaction is complete. */
  @Nullable String missing(BiPredicate<String, Delivery> subscribed) {
    if (released) {
      return null;
    }
    if (end == null) {
      return "its END record";
    }
    StringJoiner missing = new StringJoiner(", ");
    for (Map.Entry<String, Long> count : expected.entrySet()) {
      long lacking = count.getValue() - received.getOrDefault(count.getKey(), 0L);
      if (lacking > 0 && subscribed.test(count.getKey(), end)) {
        missing.add(lacking + " of " + count.getValue() + " changes of " + count.getKey());
      }
    }
    return missing.length() == 0 ? null : missing.toString();
  }

  Row toRow(String connector, @Nullable String missing) {
    Row counts =
        Row.of(
            end == null ? null : StagedChanges.pack(end),
            orderedByCommit,
            bytes,
            new Row(tables.toArray()),
            pack(expected),
            pack(received));
    return Row.of(
        connector,
        id,
        order == null ? null : order.text(),
        end == null ? null : end.offset(),
        missing == null ? "an earlier transaction" : missing,
        released,
        Packing.pack(counts));
  }

  static StagedTransaction of(Row row) {
    StagedTransaction transaction = new StagedTransaction(Cells.text(row, 1));
    transaction.order = row.get(2) instanceof String text ? new Position(text) : null;
    transaction.released = Cells.flag(row, 5);
    Row counts = Packing.unpack(row.get(6));
    transaction.end = counts.get(0) instanceof Row end ? StagedChanges.delivery(end) : null;
    transaction.orderedByCommit = Cells.flag(counts, 1);
    transaction.bytes = Cells.number(counts, 2);
    Row tables = Cells.row(counts, 3);
    for (int i = 0; i < tables.size(); i++) {
      transaction.tables.add(Cells.text(tables, i));
    }
    unpack(Cells.row(counts, 4), transaction.expected);
    unpack(Cells.row(counts, 5), transaction.received);
    return transaction;
  }

  private static Row pack(Map<String, Long> counts) {
    return new Row(
        counts.entrySet().stream().flatMap(e -> Stream.of(e.getKey(), e.getValue())).toArray());
  }

  private static void unpack(Row row, Map<String, Long> counts) {
    for (int i = 0; i < row.size(); i += 2) {
      counts.put(Cells.text(row, i), Cells.number(row, i + 1));
    }
  }
}
