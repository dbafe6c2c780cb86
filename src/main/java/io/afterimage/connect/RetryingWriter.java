package io.afterimage.connect;

import io.afterimage.change.Event;
import io.afterimage.config.Settings;
import io.afterimage.connect.errors.BatchRejectedException;
import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.connect.TaskMonitor;
import io.afterimage.dialect.Sessions;
import io.afterimage.error.BadRecordException;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.store.BatchResult;
import io.afterimage.store.Store;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.store.task.Checkpoint;
import io.afterimage.store.task.Checkpoints;
import io.afterimage.store.task.Checkpoints.Move;
import io.afterimage.store.task.Heartbeats;
import io.afterimage.text.Log;
import io.afterimage.views.Views;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The database, as something that is simply there: it reconnects and retries behind each call. */
final class RetryingWriter implements AutoCloseable {
  private static final Log LOG = Log.of(RetryingWriter.class);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

  /** What one connection gives. */
  record Link(
      Session session,
      Catalog catalog,
      Store store,
      Checkpoints checkpoints,
      Heartbeats heartbeats) {}

  /** Work that may be run again from its start. */
  @FunctionalInterface
  interface Call {
    void run(Link link) throws SQLException;
  }

  /** Any number of calls. */
  @FunctionalInterface
  interface Work {
    void run() throws BatchRejectedException, InterruptedException;
  }

  /** Opens connections. */
  @FunctionalInterface
  interface Opener {
    Session open(ConnectionOptions options) throws SQLException;
  }

  private final Settings settings;
  private final Opener opener;
  private final Dialect dialect;
  private final TaskMonitor monitor;

  /** Outlives each connection, so that an outdated task never stores its definitions again. */
  private Views views;

  private @Nullable Link link;

  /** Whether a passing fault is waited out. */
  private boolean persists = true;

  RetryingWriter(Settings settings, Opener opener, TaskMonitor monitor) {
    this.opener = opener;
    this.settings = settings;
    this.dialect = Sessions.check(settings.connection().url());
    this.monitor = monitor;
    this.views = configuredViews(settings);
  }

  private static Views configuredViews(Settings settings) {
    return Views.of(
        settings.views(),
        settings.isNamed() ? settings.connectorName() : null,
        settings.schemaOptions().evolveState());
  }

  /** Writes the events and the moves in one transaction, and gives each move's checkpoint. */
  List<Checkpoint> write(List<Event> events, List<Move> moves)
      throws BatchRejectedException, InterruptedException {
    List<Checkpoint> reached = new ArrayList<>();
    Set<String> marked = new HashSet<>();
    monitor.writing(events);
    call(
        open -> {
          // First, since a failure after the store's commit would have its changes counted twice.
          monitor.heard(open.heartbeats().record(events));
          long start = System.nanoTime();
          BatchResult result = open.store().write(events, moves);
          reached.addAll(result.offsets().reached());
          marked.addAll(result.offsets().marked());
          monitor.committed(result, Duration.ofNanos(System.nanoTime() - start));
        });
    monitor.marked(marked);
    countSuspicions();
    return reached;
  }

  /** As {@link Checkpoints#fallBack}. */
  List<Checkpoint> fallBack(Map<Checkpoint, Long> known)
      throws BatchRejectedException, InterruptedException {
    // The tables that this connection remembers, and the views that it defined, may be lost too.
    close();
    views = configuredViews(settings);
    List<Checkpoint> left = new ArrayList<>();
    transact(
        open -> {
          left.clear();
          left.addAll(open.checkpoints().fallBack(known, open.catalog()));
        });
    left.forEach(each -> monitor.marked(each.tables()));
    return left;
  }

  private void countSuspicions() throws InterruptedException {
    if (monitor.wantsSuspicions()) {
      ifReachable(
          () ->
              call(
                  open ->
                      monitor.suspected(
                          open.session().inSnapshot(() -> SuspectSummary.read(open.session())))));
    }
  }

  void transact(Call call) throws BatchRejectedException, InterruptedException {
    call(open -> commit(open.session(), session -> call.run(open)));
  }

  /** Does work that can wait, with one attempt at each of its calls. */
  void ifReachable(Work work) throws InterruptedException {
    boolean was = persists;
    persists = false;
    try {
      work.run();
    } catch (ConnectException | BatchRejectedException e) {
      monitor.blocked(String.valueOf(e.getMessage()));
    } finally {
      persists = was;
    }
  }

  /**
   * Does one transaction's work on a connection of its own, and says whether it could. A database
   * of a later format is left as it is.
   */
  static boolean visit(Opener opener, Settings settings, SqlConsumer<Session> work) {
    try (Session session = opener.open(settings.connection(false))) {
      commit(
          session,
          same -> {
            Catalog.format(session);
            work.accept(session);
          });
      return true;
    } catch (SQLException | RuntimeException e) {
      return false;
    }
  }

  /** For a task that has ended, perhaps because it could not set its connection up. */
  void lastly(SqlConsumer<Session> work) {
    close();
    // A task's stop interrupts this thread once, at any moment.
    while (!visit(opener, settings, work) && Thread.interrupted()) {
      LOG.debug("Telling the database once more that this task has ended.");
    }
  }

  private static void commit(Session session, SqlConsumer<Session> work) throws SQLException {
    session.inTransaction(
        () -> {
          work.accept(session);
          return true;
        });
  }

  /**
   * Drivers quote values and URLs in their errors, so none is passed on as a cause.
   *
   * @throws TableWriteException for what may be one table's fault, and otherwise a plain
   *     ConnectException
   */
  void call(Call call) throws BatchRejectedException, InterruptedException {
    Duration backoff = settings.retryBackoff();
    for (int retries = 0; ; retries++) {
      try {
        call.run(connect());
        return;
      } catch (BadRecordException e) {
        throw new BatchRejectedException(e.getMessage(), false);
      } catch (OperatorException e) {
        throw link == null
            ? new ConnectException(e.getMessage())
            : new TableWriteException(e.getMessage());
      } catch (BlockedException e) {
        throw new TableWriteException(e.getMessage(), true);
      } catch (SQLException e) {
        String cause = requirePassing(e, retries);
        LOG.warn(
            "Retry {} of {} in {} ms: {}",
            retries + 1,
            settings.maxRetries(),
            backoff.toMillis(),
            cause);
        monitor.retried();
        Thread.sleep(backoff.toMillis());
        if (backoff.compareTo(LONGEST_BACKOFF) < 0) {
          backoff = Collections.min(List.of(backoff.multipliedBy(2), LONGEST_BACKOFF));
        }
      }
    }
  }

  /** Throws unless the call is worth making again, and gives the error's words. */
  private String requirePassing(SQLException error, int retries) throws BatchRejectedException {
    ErrorKind fault = dialect.classify(error);
    String cause = Sessions.redact(dialect.describe(error), settings.connection());
    boolean connected = link != null;
    if (connected && (fault == ErrorKind.DATA || fault == ErrorKind.CONSTRAINT_VIOLATION)) {
      throw new BatchRejectedException(cause, fault == ErrorKind.CONSTRAINT_VIOLATION);
    }
    close();
    if (fault != ErrorKind.TRANSIENT) {
      String message = "The database refused to go on: " + cause;
      throw connected ? new TableWriteException(message) : new ConnectException(message);
    }
    if (connected && settings.parksTables() && dialect.isLockTimeout(error)) {
      throw new TableWriteException("Another session holds a lock: " + cause, true);
    }
    if (!persists) {
      throw new ConnectException(cause);
    }
    if (retries >= settings.maxRetries()) {
      throw new ConnectException(
          "The database still fails after %d retries: %s. Nothing is lost: restart the task once it is back."
              .formatted(retries, cause));
    }
    return cause;
  }

  private Link connect() throws SQLException {
    if (link == null) {
      Session session = opener.open(settings.connection());
      try {
        Catalog catalog = Catalog.open(session, settings.schemaOptions());
        Store store =
            Store.open(session, catalog, settings.writeOptions(), views, settings.connectorName());
        link =
            new Link(
                session,
                catalog,
                store,
                new Checkpoints(session, settings.connectorName()),
                Heartbeats.open(
                    session, settings.connectorName(), settings.writeOptions().subscribed()));
      } catch (SQLException | RuntimeException e) {
        session.close();
        throw e;
      }
    }
    return link;
  }

  @Override
  public void close() {
    if (link != null) {
      link.session().close();
      link = null;
    }
  }
}
