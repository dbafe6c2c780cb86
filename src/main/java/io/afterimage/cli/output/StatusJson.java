package io.afterimage.cli.output;

import io.afterimage.change.SourceMetadata;
import io.afterimage.cli.output.SuspectFormat.SuspectJson;
import io.afterimage.metrics.Activity;
import io.afterimage.metrics.Lag;
import io.afterimage.status.RowCount;
import io.afterimage.status.Status;
import io.afterimage.status.TableStatus;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.staging.WaitingTransaction;
import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.TaskState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The status for scripts. Every field is always there, and null where it is not known. */
public record StatusJson(
    long nowMs,
    List<TableStatusJson> tables,
    List<HeartbeatJson> heartbeats,
    long waitingTransactions,
    List<TransactionJson> stagedTransactions,
    List<TaskJson> tasks) {

  public static StatusJson of(Status status) {
    long now = status.now();
    return new StatusJson(
        now,
        status.tables().stream().map(table -> TableStatusJson.of(table, now)).toList(),
        status.heartbeats().stream().map(heartbeat -> HeartbeatJson.of(heartbeat, now)).toList(),
        status.waitingCount(),
        status.waiting().stream().map(TransactionJson::of).toList(),
        status.tasks().stream().map(task -> TaskJson.of(task, now)).toList());
  }

  record TableStatusJson(
      String table,
      String state,
      @Nullable Long rows,
      boolean rowsEstimated,
      @Nullable Long changelogRows,
      boolean changelogRowsEstimated,
      @Nullable String position,
      @Nullable Long lsn,
      @Nullable Long tsMs,
      @Nullable Long capturedTsMs,
      @Nullable Long writtenTsMs,
      @Nullable Long lastWriteAgeMs,
      @Nullable Long captureLagMs,
      @Nullable Long endToEndLagMs,
      long clockBehindMs,
      long waitingTransactions,
      List<SuspectJson> suspects,
      @Nullable Map<String, Long> events,
      @Nullable Long restoredBefores,
      @Nullable Long unknownBefores) {

    static TableStatusJson of(TableStatus table, long now) {
      RowCount rows = table.rows();
      RowCount changelogRows = table.changelogRows();
      TableProgress progress = table.progress();
      SourceMetadata latest = progress == null ? SourceMetadata.NONE : progress.latest();
      Lag lag = table.lag();
      var changes = table.changes();
      return new TableStatusJson(
          table.table(),
          table.activity().label(),
          rows == null ? null : rows.rows(),
          rows != null && rows.estimated(),
          changelogRows == null ? null : changelogRows.rows(),
          changelogRows != null && changelogRows.estimated(),
          progress == null ? null : progress.highest().text(),
          latest.lsn(),
          latest.tsMs(),
          latest.capturedTsMs(),
          progress == null ? null : progress.writtenTsMs(),
          progress == null ? null : now - progress.writtenTsMs(),
          lag.captureMs(),
          lag.endToEndMs(),
          lag.clockBehindMs(),
          table.waitingTransactions(),
          table.suspects().stream().map(SuspectJson::of).toList(),
          changes == null ? null : changes.byOp(),
          changes == null ? null : changes.restoredBefores(),
          changes == null ? null : changes.unknownBefores());
    }
  }

  record HeartbeatJson(
      String connector,
      String topic,
      long tsMs,
      @Nullable Long intervalMs,
      long heartbeatAgeMs,
      long heartbeatLagMs,
      boolean stalled) {

    static HeartbeatJson of(Heartbeat heartbeat, long now) {
      return new HeartbeatJson(
          heartbeat.connector(),
          heartbeat.topic(),
          heartbeat.tsMs(),
          heartbeat.intervalMs(),
          now - heartbeat.writtenTsMs(),
          heartbeat.lagMs(),
          Activity.isStalled(heartbeat, now));
    }
  }

  record TransactionJson(
      String connector, String transactionId, long changes, String waitsFor, Set<String> tables) {

    static TransactionJson of(WaitingTransaction staged) {
      return new TransactionJson(
          staged.connector(), staged.id(), staged.changes(), staged.waitsFor(), staged.tables());
    }
  }

  record TaskJson(
      String connector,
      int task,
      String state,
      long writtenTsMs,
      @Nullable String failure,
      List<ParkedJson> parked) {

    static TaskJson of(TaskState task, long now) {
      return new TaskJson(
          task.connector(),
          task.task(),
          task.health(now).label(),
          task.writtenTsMs(),
          task.failure(),
          task.parked().stream()
              .map(parked -> new ParkedJson(parked.table(), parked.cause(), parked.sinceTsMs()))
              .toList());
    }
  }

  record ParkedJson(String table, String cause, long sinceTsMs) {}
}
