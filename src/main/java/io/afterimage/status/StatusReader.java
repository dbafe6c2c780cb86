package io.afterimage.status;

import io.afterimage.change.Op;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.metrics.Activity;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.staging.WaitingTransaction;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.store.table.TableMetadata;
import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.Heartbeats;
import io.afterimage.store.task.TaskState;
import io.afterimage.store.task.TaskStates;
import io.afterimage.views.ViewChecks;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@link Status} from the bookkeeping. It writes nothing and blocks no writer. */
public final class StatusReader {
  /** Every database reads this many rows in a fraction of a second. */
  public static final long EXACT_UP_TO = 100_000;

  private static final int LISTED_TRANSACTIONS = 20;
  private static final int LISTED_KEYS = 5;

  private final Session session;
  private final long exactUpTo;
  private final List<WaitingTransaction> listed = new ArrayList<>();
  private final Map<String, Long> waitingByConnector = new HashMap<>();
  private final Map<String, Long> waitingByTable = new HashMap<>();

  private StatusReader(Session session, long exactUpTo) {
    this.session = session;
    this.exactUpTo = exactUpTo;
  }

  /**
   * Reads one snapshot of the database.
   *
   * @param exactUpTo larger tables than this are estimated
   * @param tablesDone is given the number of tables read so far
   */
  public static Status read(
      Session session, Catalog catalog, long exactUpTo, LongConsumer tablesDone)
      throws SQLException {
    return session.inSnapshot(
        () -> new StatusReader(session, exactUpTo).read(catalog.layouts(), tablesDone));
  }

  private Status read(List<TableLayout> layouts, LongConsumer tablesDone) throws SQLException {
    long now = System.currentTimeMillis();
    List<Heartbeat> heartbeats = Heartbeats.read(session);
    WaitingTransaction.stream(session, this::note);
    Map<String, TableProgress> progress =
        TableProgress.read(session, layouts.stream().map(TableLayout::name).toList());
    List<SuspectSummary> summaries = SuspectSummary.readIfAny(session);
    List<TaskState> tasks = new TaskStates(session).readAll();
    List<TableStatus> tables = new ArrayList<>();
    for (TableLayout layout : layouts) {
      TableProgress reached = progress.get(layout.name());
      long written = reached == null ? 0 : reached.writtenTsMs();
      Activity activity =
          Activity.ofTasks(layout.name(), tasks, now)
              .orElse(Activity.of(written, feeding(layout, heartbeats), now));
      List<SuspectReport> suspects = SuspectReport.of(session, layout, summaries, LISTED_KEYS);
      tables.add(table(layout, reached, activity, suspects));
      tablesDone.accept(tables.size());
    }
    long waiting = waitingByConnector.values().stream().mapToLong(Long::longValue).sum();
    return new Status(
        now, tables, ViewChecks.status(session, layouts), heartbeats, waiting, listed, tasks);
  }

  private void note(WaitingTransaction transaction) {
    if (waitingByConnector.merge(transaction.connector(), 1L, Long::sum) <= LISTED_TRANSACTIONS) {
      listed.add(transaction);
    }
    transaction.tables().forEach(table -> waitingByTable.merge(table, 1L, Long::sum));
  }

  /**
   * The last heartbeat of each source that feeds the table. A renamed connector leaves its last
   * heartbeat behind, so only the newest of each topic counts.
   */
  private List<Heartbeat> feeding(TableLayout layout, List<Heartbeat> heartbeats)
      throws SQLException {
    List<SourceStream> streams =
        heartbeats.isEmpty() ? List.of() : TableMetadata.read(session, layout.name()).streams();
    Map<String, Heartbeat> newest = new HashMap<>();
    for (Heartbeat heartbeat : heartbeats) {
      if (streams.stream().anyMatch(heartbeat::speaksFor)) {
        newest.merge(
            heartbeat.topic(), heartbeat, (a, b) -> a.writtenTsMs() > b.writtenTsMs() ? a : b);
      }
    }
    return List.copyOf(newest.values());
  }

  private TableStatus table(
      TableLayout layout,
      @Nullable TableProgress progress,
      Activity activity,
      List<SuspectReport> suspects)
      throws SQLException {
    RowCount logged = layout.keepsHistory() ? count(layout.log()) : null;
    return new TableStatus(
        layout.name(),
        count(layout.state()),
        logged,
        logged == null || logged.rows() > exactUpTo ? null : changes(layout.log().name()),
        progress,
        activity,
        waitingByTable.getOrDefault(layout.name(), 0L),
        suspects);
  }

  private @Nullable RowCount count(SqlTable table) throws SQLException {
    return session.ddl().exists(table.name()) ? RowCount.of(session, table, exactUpTo) : null;
  }

  private TableStatus.ChangeCounts changes(TableName log) throws SQLException {
    Map<String, Long> byOp = new LinkedHashMap<>();
    Stream.of(Op.CREATE, Op.UPDATE, Op.DELETE, Op.READ, Op.TRUNCATE)
        .forEach(op -> byOp.put(op.code(), 0L));
    Map<@Nullable String, Long> byOrigin = new HashMap<>();
    String sql =
        session
            .dialect()
            .sql(
                "SELECT {op}, {before_origin}, COUNT(*) FROM %s GROUP BY {op}, {before_origin}",
                session.dialect().quote(log));
    try (Statement statement = session.connection().createStatement();
        ResultSet groups = statement.executeQuery(sql)) {
      while (groups.next()) {
        byOp.merge(groups.getString(1), groups.getLong(3), Long::sum);
        byOrigin.merge(groups.getString(2), groups.getLong(3), Long::sum);
      }
    }
    return new TableStatus.ChangeCounts(
        byOp,
        byOrigin.getOrDefault(BeforeImageOrigin.RESTORED.code(), 0L),
        byOrigin.getOrDefault(BeforeImageOrigin.UNKNOWN.code(), 0L));
  }
}
