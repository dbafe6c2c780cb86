package io.afterimage.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.change.SourceMetadata;
import io.afterimage.metrics.Activity;
import io.afterimage.metrics.Lag;
import io.afterimage.status.RowCount;
import io.afterimage.status.Status;
import io.afterimage.status.TableStatus;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.staging.WaitingTransaction;
import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.TaskState;
import io.afterimage.views.ViewStatus;
import org.jspecify.annotations.Nullable;

/** The status for scripts. Every field is always there, and null where it is not known. */
public final class StatusJson {
  private StatusJson() {}

  public static ObjectNode of(Status status) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("now_ms", status.now());
    ArrayNode tables = json.putArray("tables");
    status.tables().forEach(table -> table(tables.addObject(), table, status.now()));
    ArrayNode views = json.putArray("views");
    status.views().forEach(view -> view(views.addObject(), view));
    ArrayNode heartbeats = json.putArray("heartbeats");
    status
        .heartbeats()
        .forEach(heartbeat -> heartbeat(heartbeats.addObject(), heartbeat, status.now()));
    json.put("waiting_transactions", status.waitingCount());
    ArrayNode staged = json.putArray("staged_transactions");
    status.waiting().forEach(transaction -> transaction(staged.addObject(), transaction));
    ArrayNode tasks = json.putArray("tasks");
    status.tasks().forEach(task -> task(tasks.addObject(), task, status.now()));
    return json;
  }

  private static void table(ObjectNode json, TableStatus table, long now) {
    json.put("table", table.table()).put("state", table.activity().label());
    count(json, "rows", table.rows());
    count(json, "changelog_rows", table.changelogRows());
    TableProgress progress = table.progress();
    SourceMetadata latest = progress == null ? SourceMetadata.NONE : progress.latest();
    Lag lag = table.lag();
    json.put("position", progress == null ? null : progress.highest().text())
        .put("lsn", latest.lsn())
        .put("ts_ms", latest.tsMs())
        .put("captured_ts_ms", latest.capturedTsMs())
        .put("written_ts_ms", progress == null ? null : progress.writtenTsMs())
        .put("last_write_age_ms", progress == null ? null : now - progress.writtenTsMs())
        .put("capture_lag_ms", lag.captureMs())
        .put("end_to_end_lag_ms", lag.endToEndMs())
        .put("clock_behind_ms", lag.clockBehindMs())
        .put("waiting_transactions", table.waitingTransactions());
    ArrayNode suspects = json.putArray("suspects");
    table.suspects().forEach(report -> SuspectFormat.json(suspects.addObject(), report));
    var changes = table.changes();
    if (changes == null) {
      json.putNull("events").putNull("restored_befores").putNull("unknown_befores");
    } else {
      ObjectNode events = json.putObject("events");
      changes.byOp().forEach(events::put);
      json.put("restored_befores", changes.restoredBefores())
          .put("unknown_befores", changes.unknownBefores());
    }
  }

  private static void view(ObjectNode json, ViewStatus view) {
    json.put("view", view.name()).put("state", view.state().label());
    view.tables().forEach(json.putArray("tables")::add);
    view.waitsFor().forEach(json.putArray("waits_for")::add);
    json.put("error", view.error());
  }

  private static void count(ObjectNode json, String name, @Nullable RowCount count) {
    json.put(name, count == null ? null : count.rows())
        .put(name + "_estimated", count != null && count.estimated());
  }

  private static void heartbeat(ObjectNode json, Heartbeat heartbeat, long now) {
    json.put("connector", heartbeat.connector())
        .put("topic", heartbeat.topic())
        .put("ts_ms", heartbeat.tsMs())
        .put("interval_ms", heartbeat.intervalMs())
        .put("heartbeat_age_ms", now - heartbeat.writtenTsMs())
        .put("heartbeat_lag_ms", heartbeat.lagMs())
        .put("stalled", Activity.isStalled(heartbeat, now));
  }

  private static void transaction(ObjectNode json, WaitingTransaction transaction) {
    json.put("connector", transaction.connector())
        .put("transaction_id", transaction.id())
        .put("changes", transaction.changes())
        .put("waits_for", transaction.waitsFor());
    transaction.tables().forEach(json.putArray("tables")::add);
  }

  private static void task(ObjectNode json, TaskState task, long now) {
    json.put("connector", task.connector())
        .put("task", task.task())
        .put("state", task.health(now).label())
        .put("written_ts_ms", task.writtenTsMs())
        .put("failure", task.failure());
    ArrayNode parked = json.putArray("parked");
    for (TaskState.Parked each : task.parked()) {
      parked
          .addObject()
          .put("table", each.table())
          .put("cause", each.cause())
          .put("since_ts_ms", each.sinceTsMs());
    }
  }
}
