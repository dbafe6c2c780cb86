package io.afterimage.cli.output;

import static io.afterimage.cli.output.TextTable.NONE;

import io.afterimage.metrics.Activity;
import io.afterimage.metrics.Lag;
import io.afterimage.status.RowCount;
import io.afterimage.status.Status;
import io.afterimage.status.TableStatus;
import io.afterimage.store.staging.WaitingTransaction;
import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.TaskState;
import io.afterimage.views.ViewStatus;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The status for people: the tables, then views, tasks, heartbeats, staged transactions and
 * remarks.
 */
public final class StatusText {
  private final Status status;
  private final PrintWriter out;
  private final Set<String> remarks = new LinkedHashSet<>();

  private StatusText(Status status, PrintWriter out) {
    this.status = status;
    this.out = out;
  }

  public static void print(Status status, PrintWriter out) {
    StatusText text = new StatusText(status, out);
    text.tables();
    text.views();
    text.tasks();
    text.heartbeats();
    text.transactions();
    if (!text.remarks.isEmpty()) {
      out.println();
      text.remarks.forEach(out::println);
    }
  }

  private void tables() {
    if (status.tables().isEmpty()) {
      out.println("No table has been written yet.");
      return;
    }
    var text =
        new TextTable(
            out,
            "table",
            "state",
            "rows",
            "changes",
            "written ago",
            "capture lag",
            "end to end",
            "lsn",
            "position");
    for (TableStatus table : status.tables()) {
      var progress = table.progress();
      text.row(
          table.table(),
          table.activity().label(),
          count(table.rows()),
          count(table.changelogRows()),
          span(progress == null ? null : status.now() - progress.writtenTsMs()),
          span(table.lag().captureMs()),
          span(table.lag().endToEndMs()),
          progress == null ? NONE : Objects.toString(progress.latest().lsn(), NONE),
          progress == null ? NONE : progress.highest().text());
      remarkOn(table);
    }
    text.print();
  }

  private void remarkOn(TableStatus table) {
    table.suspects().forEach(s -> remarks.add(table.table() + ": " + SuspectFormat.text(s)));
    if (table.activity() == Activity.STALLED
        && Activity.ofTasks(table.table(), status.tasks(), status.now()).isEmpty()) {
      remarks.add(
          table.table()
              + ": stalled, since its source's heartbeats have stopped. Check the source"
              + " connector, the broker and this connector's tasks.");
    }
    Lag lag = table.lag();
    if (lag.clockBehind() != null) {
      remarks.add(
          "%s: %s, by at least %s."
              .formatted(table.table(), lag.clockBehind(), span(lag.clockBehindMs())));
    }
    if (table.rows() == null) {
      remarks.add(table.table() + ": the state table is missing. `rebuild` makes it again.");
    }
    if (table.activity() == Activity.QUIET) {
      remarks.add("quiet: idle or stalled. To tell, subscribe to the source's heartbeat topic.");
    }
  }

  private void views() {
    if (status.views().isEmpty()) {
      return;
    }
    out.println();
    var text = new TextTable(out, "view", "state", "reads", "waits for");
    for (ViewStatus view : status.views()) {
      String waitsFor =
          switch (view.state()) {
            case KEPT -> NONE;
            case WAITING -> String.join(", ", view.waitsFor());
            case UNBUILT -> view.error() == null ? "a task of its connector" : "other SQL";
            case DROPPED -> "`rebuild`, or its connector's next start";
          };
      String reads = view.tables().isEmpty() ? NONE : String.join(", ", view.tables());
      text.row(view.name(), view.state().label(), reads, waitsFor);
      if (view.error() != null) {
        remarks.add(view.error());
      }
    }
    text.print();
  }

  private void tasks() {
    if (status.tasks().isEmpty()) {
      return;
    }
    out.println();
    var text = new TextTable(out, "connector", "task", "state", "written ago");
    for (TaskState task : status.tasks()) {
      text.row(
          task.connector(),
          task.task(),
          task.health(status.now()).label(),
          span(status.now() - task.writtenTsMs()));
      remarkOn(task);
    }
    text.print();
  }

  private void remarkOn(TaskState task) {
    String name = "Task " + task.task() + " of " + task.connector();
    if (task.failure() != null) {
      remarks.add(name + " has failed: " + task.failure());
    } else if (task.health(status.now()) == TaskState.Health.SILENT) {
      remarks.add(
          name
              + " is silent: its worker has died, it cannot reach the database, or one statement"
              + " takes this long. Ask Connect for its status.");
    }
    for (TaskState.Parked parked : task.parked()) {
      remarks.add(
          "%s: parked for %s. %s"
              .formatted(parked.table(), span(status.now() - parked.sinceTsMs()), parked.cause()));
    }
  }

  private void heartbeats() {
    if (status.heartbeats().isEmpty()) {
      return;
    }
    out.println();
    var text = new TextTable(out, "heartbeats", "connector", "state", "written ago", "lag");
    for (Heartbeat heartbeat : status.heartbeats()) {
      text.row(
          heartbeat.topic(),
          heartbeat.connector(),
          Activity.isStalled(heartbeat, status.now()) ? "stalled" : "coming",
          span(status.now() - heartbeat.writtenTsMs()),
          span(heartbeat.lagMs()));
    }
    text.print();
  }

  private void transactions() {
    if (status.waiting().isEmpty()) {
      return;
    }
    out.println();
    var text = new TextTable(out, "staged transaction", "connector", "changes", "waits for");
    for (WaitingTransaction each : status.waiting()) {
      text.row(each.id(), each.connector(), TextTable.count(each.changes()), each.waitsFor());
    }
    text.print();
    long more = status.waitingCount() - status.waiting().size();
    if (more > 0) {
      out.println(TextTable.count(more) + " more wait behind these.");
    }
  }

  private String count(@Nullable RowCount count) {
    if (count == null) {
      return NONE;
    }
    if (count.estimated()) {
      remarks.add("~: an estimate. --exact counts every row.");
    }
    return (count.estimated() ? "~" : "") + TextTable.count(count.rows());
  }

  private static String span(@Nullable Long millis) {
    if (millis == null) {
      return NONE;
    }
    double seconds = millis / 1000.0;
    double size = Math.abs(seconds);
    if (size < 1) {
      return millis + " ms";
    }
    if (size < 120) {
      return String.format(Locale.ROOT, "%.1f s", seconds);
    }
    if (size < 2 * 3600) {
      return Math.round(seconds / 60) + " min";
    }
    return size < 48 * 3600
        ? Math.round(seconds / 3600) + " h"
        : Math.round(seconds / 86_400) + " d";
  }
}
