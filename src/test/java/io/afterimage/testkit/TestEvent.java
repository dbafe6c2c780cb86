package io.afterimage.testkit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;

/** Builds a schemaless Debezium record in a line. A row's {@code id}, if it has one, is its key. */
public final class TestEvent {
  public static final String UNCHANGED = "__debezium_unavailable_value";

  private final Map<String, Object> value = new LinkedHashMap<>();
  private final Map<String, Object> source = new LinkedHashMap<>();
  private final Map<String, String> headers = new LinkedHashMap<>();
  private String topic = "t";
  private Object key;
  private Integer partition;
  private boolean tombstone;

  private TestEvent() {}

  private static TestEvent of(
      String op, long lsn, Map<String, Object> before, Map<String, Object> after) {
    TestEvent envelope = new TestEvent();
    envelope.value.put("before", before);
    envelope.value.put("after", after);
    envelope.value.put("op", op);
    envelope.source.putAll(Map.of("connector", "postgresql", "name", "shop", "table", "t"));
    Map<String, Object> image = after == null ? before : after;
    if (image != null && image.containsKey("id")) {
      envelope.key = Map.of("id", image.get("id"));
    }
    return envelope.source("lsn", lsn).at(1_000_000 + lsn);
  }

  /** Names and values in turn. */
  public static Map<String, Object> row(Object... cells) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 0; i < cells.length; i += 2) {
      Object cell = cells[i + 1];
      row.put((String) cells[i], cell instanceof Integer number ? Long.valueOf(number) : cell);
    }
    return row;
  }

  public static TestEvent read(long lsn, Map<String, Object> after) {
    return of("r", lsn, null, after).source("snapshot", "true");
  }

  public static TestEvent create(long lsn, Map<String, Object> after) {
    return of("c", lsn, null, after);
  }

  public static TestEvent update(long lsn, Map<String, Object> before, Map<String, Object> after) {
    return of("u", lsn, before, after);
  }

  public static TestEvent delete(long lsn, Map<String, Object> before) {
    return of("d", lsn, before, null);
  }

  public static TestEvent truncate(long lsn) {
    return of("t", lsn, null, null);
  }

  public static TestEvent tombstone(long id) {
    TestEvent envelope = flat(row("id", id));
    envelope.tombstone = true;
    return envelope;
  }

  /** A row with no envelope around it. */
  public static TestEvent flat(Map<String, Object> row) {
    TestEvent envelope = new TestEvent();
    envelope.value.putAll(row);
    envelope.key = Map.of("id", row.get("id"));
    return envelope;
  }

  /** The END record of a PostgreSQL transaction, with table names and counts in turn. */
  public static TestEvent end(long xid, long commit, Object... counts) {
    TestEvent envelope = new TestEvent();
    List<Object> collections = new ArrayList<>();
    row(counts)
        .forEach((table, n) -> collections.add(row("data_collection", table, "event_count", n)));
    envelope.value.putAll(
        row(
            "status",
            "END",
            "id",
            xid + ":" + commit,
            "event_count",
            0,
            "data_collections",
            collections,
            "ts_ms",
            1));
    envelope.topic = "transaction";
    return envelope;
  }

  public TestEvent source(String field, Object content) {
    source.put(field, content);
    return this;
  }

  public TestEvent table(String name) {
    topic = name;
    return source("table", name);
  }

  /** Gives the event PostgreSQL's sequence; 0 stands for a null last commit. */
  public TestEvent afterCommit(long lastCommit) {
    String first = lastCommit == 0 ? "null" : "\"" + lastCommit + "\"";
    return source("sequence", "[" + first + ",\"" + source.get("lsn") + "\"]");
  }

  public TestEvent binlog(int file, String gtid) {
    source("connector", "mysql").source("file", "binlog.%06d".formatted(file)).source("row", 0L);
    return source("pos", source.remove("lsn")).source("gtid", gtid);
  }

  public TestEvent at(long tsMs) {
    value.put("ts_ms", tsMs + 5);
    return source("ts_ms", tsMs);
  }

  public TestEvent endingSnapshot() {
    return source("snapshot", "last_in_data_collection");
  }

  public TestEvent inTransaction(long xid, long order) {
    value.put(
        "transaction",
        row(
            "id",
            xid + ":" + source.get("lsn"),
            "total_order",
            order,
            "data_collection_order",
            order));
    return source("txId", xid);
  }

  public TestEvent header(String name, String content) {
    headers.put(name, content);
    return this;
  }

  public TestEvent keyed(long id) {
    key = Map.of("id", id);
    return this;
  }

  public TestEvent keyless() {
    key = null;
    return this;
  }

  /** As ExtractNewRecordState leaves it, with these fields of the source added. */
  @SuppressWarnings("unchecked")
  public TestEvent flattened(boolean marksDeletes, String... fields) {
    Object op = value.get("op");
    Map<String, Object> row = (Map<String, Object>) value.get(op.equals("d") ? "before" : "after");
    value.clear();
    value.putAll(row);
    value.put("__op", op);
    if (marksDeletes) {
      value.put("__deleted", String.valueOf(op.equals("d")));
    }
    for (String field : fields) {
      value.put("__source_" + field, source.get(field));
    }
    source.clear();
    return this;
  }

  public boolean isRead() {
    return "r".equals(value.get("op"));
  }

  public TestEvent onPartition(int number) {
    partition = number;
    return this;
  }

  public TestEvent copy() {
    TestEvent copy = new TestEvent();
    copy.value.putAll(value);
    copy.source.putAll(source);
    copy.headers.putAll(headers);
    copy.topic = topic;
    copy.key = key;
    copy.partition = partition;
    copy.tombstone = tombstone;
    return copy;
  }

  public boolean isChange() {
    return !tombstone;
  }

  public String topic() {
    return topic;
  }

  public int partition() {
    return partition == null ? 0 : partition;
  }

  public SinkRecord toRecord(long offset) {
    Map<String, Object> whole = new LinkedHashMap<>(value);
    if (!source.isEmpty()) {
      whole.put("source", source);
    }
    ConnectHeaders all = new ConnectHeaders();
    headers.forEach(all::addString);
    return new SinkRecord(
        topic, partition(), null, key, null, tombstone ? null : whole, offset, null, null, all);
  }
}
