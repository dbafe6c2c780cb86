package io.afterimage.store.bookkeeping;

import io.afterimage.schema.definition.CatalogRows;
import io.afterimage.schema.history.ChangelogViews;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.util.List;
import java.util.stream.Stream;

/** Declares the store's own tables. Their names and columns are a stored format. */
public final class Bookkeeping {
  private final Dialect dialect;

  public Bookkeeping(Dialect dialect) {
    this.dialect = dialect;
  }

  /** All of them, for whoever must create them. */
  public static List<SqlTable> tables(Dialect dialect) {
    Bookkeeping own = new Bookkeeping(dialect);
    return List.of(
        own.progress(),
        own.lanes(),
        own.streams(),
        own.truncatePoints(),
        own.revisions(),
        own.weights(),
        own.horizons(),
        own.keyUpdates(),
        own.pendingDeletes(),
        own.partitions(),
        own.retypes(),
        own.schemas(),
        own.sourceDdl(),
        own.snapshots(),
        own.runs(),
        own.transactions(),
        own.staged(),
        own.published(),
        own.commits(),
        own.collections(),
        own.heartbeats(),
        own.suspects(),
        own.signals(),
        own.erasures(),
        own.offsets(),
        own.tasks());
  }

  /**
   * How far each table has come. {@code revision} counts changes to its streams and truncate
   * points.
   */
  public SqlTable progress() {
    return table(
        "afterimage_progress",
        List.of(name("table_name")),
        number("epoch"),
        number("revision"),
        text("position"),
        number("lsn"),
        number("ts_ms"),
        number("captured_ts_ms"),
        number("written_ts_ms"),
        text("insert_mode"));
  }

  /** How far each task that shares a table has come there, and the keys that it is writing. */
  public SqlTable lanes() {
    return table(
        CatalogRows.LANES.name(),
        CatalogRows.laneKey(dialect),
        text("position"),
        number("lsn"),
        number("ts_ms"),
        number("captured_ts_ms"),
        number("written_ts_ms"),
        packed("claim"));
  }

  /** The source streams that feed each table, under the numbers that its changelog uses. */
  public SqlTable streams() {
    return table(
        "afterimage_origins",
        List.of(name("table_name"), ordinal("origin_id")),
        text("log"),
        text("source_table"),
        flag("deletes_by_tombstone"));
  }

  /** Each table's truncate points. */
  public SqlTable truncatePoints() {
    return table(
        "afterimage_cuts",
        List.of(name("table_name"), ordinal("origin_id"), name("position")),
        text("reason"),
        number("lsn"),
        number("ts_ms"),
        number("captured_ts_ms"),
        text("txid"),
        number("last_commit"),
        flag("logged"));
  }

  /** Which truncate points each batch changed, so that other tasks need not read them all again. */
  public SqlTable revisions() {
    return table(
        "afterimage_revisions",
        List.of(name("table_name"), dialect.column("revision", Type.of(Kind.INT64), true)),
        number("next_revision"),
        packed("cuts"));
  }

  /** How much memory each table's heaviest row takes. */
  public SqlTable weights() {
    return table(
        "afterimage_weights",
        List.of(name("table_name")),
        number("row_bytes"),
        number("column_count"));
  }

  /** How far each table's history has been pruned. */
  public SqlTable horizons() {
    return table(
        ChangelogViews.HORIZONS,
        List.of(name("table_name")),
        number("ts_ms"),
        text("position"),
        number("lsn"));
  }

  /** Where the two halves of a key update meet: the old row, and the key that takes it. */
  public SqlTable keyUpdates() {
    return table(
        "afterimage_key_changes",
        List.of(name("table_name"), name("change_id")),
        packed("old_row"),
        packed("new_key"),
        number("written_ts_ms"));
  }

  /** Removals from a table with no key that came before the row they remove. */
  public SqlTable pendingDeletes() {
    return table(
        "afterimage_debts",
        List.of(name("table_name"), shortName("row_hash")),
        packed("positions"));
  }

  /** How far each partition has come in the changes of a table with no key. */
  public SqlTable partitions() {
    return table(
        "afterimage_partitions",
        List.of(name("table_name"), ordinal("origin_id"), ordinal("kafka_partition")),
        packed("payload"));
  }

  /** The column types of each table with no key, and how far it had come when it took them. */
  public SqlTable retypes() {
    return table(
        "afterimage_retypes",
        List.of(name("table_name")),
        text("types"),
        text("position"),
        number("written_ts_ms"));
  }

  /** Each table's row schemas, and what is known of the migrations between them. */
  public SqlTable schemas() {
    return table("afterimage_schemas", List.of(name("table_name")), packed("payload"));
  }

  /** What the statements on the schema-change topic did to each source table. */
  public SqlTable sourceDdl() {
    return table(
        "afterimage_ddl",
        List.of(name("source_table"), name("log"), dialect.asciiColumn("position", 255)),
        packed("payload"));
  }

  /** How far each snapshot of each table has come. */
  public SqlTable snapshots() {
    return table(
        "afterimage_snapshots",
        List.of(name("table_name"), ordinal("origin_id"), name("position")),
        name("connector"),
        text("log"),
        number("run"),
        shortName("stage"),
        packed("payload"));
  }

  /** The lowest position at which each table has seen each run of a source connector. */
  public SqlTable runs() {
    return table(
        "afterimage_runs",
        List.of(ordinal("run"), name("table_name"), ordinal("origin_id")),
        text("log"),
        name("position"));
  }

  /** The source transactions that are staged, and what each waits for. */
  public SqlTable transactions() {
    return table(
        "afterimage_transactions",
        List.of(name("connector"), name("transaction_id")),
        name("commit_order"),
        number("end_offset"),
        text("waiting_for"),
        flag("released"),
        packed("counts"));
  }

  /** The changes of the staged transactions. */
  public SqlTable staged() {
    return table(
        "afterimage_staged",
        List.of(
            name("connector"),
            name("transaction_id"),
            dialect.column("change_id", Type.of(Kind.TEXT, 64), true)),
        packed("payload"));
  }

  /** The transactions that were published lately, whose records need not wait again. */
  public SqlTable published() {
    return table(
        "afterimage_published",
        List.of(name("connector"), name("transaction_id")),
        number("written_ts_ms"));
  }

  /** When each published transaction took place, which tells it from a later one of its id. */
  public SqlTable commits() {
    return table(
        "afterimage_commits",
        List.of(name("connector"), name("transaction_id")),
        packed("payload"),
        number("written_ts_ms"));
  }

  /** The topic on which each of the source's collections was seen. */
  public SqlTable collections() {
    return table(
        "afterimage_collections", List.of(name("connector"), name("collection")), text("topic"));
  }

  /** The last heartbeat of each source. */
  public SqlTable heartbeats() {
    return table(
        "afterimage_heartbeats",
        List.of(name("connector"), name("topic")),
        number("kafka_offset"),
        number("ts_ms"),
        number("interval_ms"),
        number("written_ts_ms"));
  }

  /** Why each table may differ from its source. The subject is a digest of a key, or "table". */
  public SqlTable suspects() {
    return table(
        "afterimage_suspects",
        List.of(name("table_name"), shortName("subject"), shortName("reason")),
        text("column_name"),
        packed("row_key"),
        text("since"),
        text("position"),
        number("written_ts_ms"),
        number("origin_id"));
  }

  /** The snapshots that tasks have asked for, for each table's marks of one reason and column. */
  public SqlTable signals() {
    return table(
        "afterimage_signals",
        List.of(name("table_name"), shortName("reason"), name("column_name")),
        text("state"),
        number("signals"),
        number("asked_ts_ms"),
        number("key_count"),
        flag("last_try"),
        number("read_ts_ms"),
        number("held_ts_ms"),
        text("failure"));
  }

  /** Which changes of a key or a column were erased. The subject is a key's digest, or a column. */
  public SqlTable erasures() {
    return table(
        "afterimage_erasures",
        List.of(name("table_name"), shortName("subject")),
        packed("payload"),
        number("written_ts_ms"));
  }

  /** How far each connector has applied each Kafka partition. */
  public SqlTable offsets() {
    return table(
        "afterimage_offsets",
        List.of(name("connector"), name("topic"), ordinal("kafka_partition")),
        number("kafka_offset"),
        number("record_offset"),
        number("revision"),
        number("lost_offset"),
        packed("table_names"));
  }

  /** Each task's health, as it last reported it. */
  public SqlTable tasks() {
    return table(
        "afterimage_tasks",
        List.of(name("connector"), ordinal("task_id")),
        number("run"),
        number("written_ts_ms"),
        text("failure"),
        packed("table_names"),
        packed("parked"));
  }

  private static SqlTable table(String name, List<SqlColumn> key, SqlColumn... others) {
    List<SqlColumn> columns = Stream.concat(key.stream(), Stream.of(others)).toList();
    return new SqlTable(new TableName(null, name), columns, key);
  }

  private SqlColumn name(String name) {
    return dialect.column(name, Type.of(Kind.TEXT, 255), true);
  }

  private SqlColumn shortName(String name) {
    return dialect.column(name, Type.of(Kind.TEXT, 32), true);
  }

  private SqlColumn ordinal(String name) {
    return dialect.column(name, Type.of(Kind.INT32), true);
  }

  private SqlColumn text(String name) {
    return dialect.column(name, Type.of(Kind.TEXT), false);
  }

  private SqlColumn number(String name) {
    return dialect.column(name, Type.of(Kind.INT64), false);
  }

  private SqlColumn flag(String name) {
    return dialect.column(name, Type.of(Kind.BOOLEAN), false);
  }

  private SqlColumn packed(String name) {
    return dialect.column(name, Type.of(Kind.BYTES), false);
  }
}
