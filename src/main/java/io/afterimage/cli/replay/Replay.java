package io.afterimage.cli.replay;

import io.afterimage.AfterimageSinkTask;
import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import io.afterimage.cli.output.ProgressLine;
import io.afterimage.config.Settings;
import io.afterimage.connect.Summary;
import io.afterimage.sql.ConnectionOptions;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Plays the worker's part for one task: puts batches, obeys its pauses and seeks, and flushes at
 * the end. It never calls {@code open}, so the task stores none of the offsets that the files hold.
 */
public final class Replay {
  private static final long MAX_BATCH_BYTES = 16 << 20;
  private static final Duration PAUSE = Duration.ofMillis(2);

  /**
   * What became of the records, as {@code replay --json} prints it.
   *
   * @param filtered records that a transform dropped
   * @param skipped records that could not be read, or that the task rejected
   * @param stagedTransactions for each incomplete transaction, what it waits for
   */
  public record ReplayResult(
      long records,
      long applied,
      long late,
      long repeats,
      long passedOver,
      long filtered,
      long skipped,
      List<String> stagedTransactions) {}

  private final Map<String, String> settings;
  private final List<String> files;
  private final InputStream stdin;
  private final ProgressLine progress;
  private final ConnectionOptions connection;
  private final int batchSize;
  private final boolean tolerant;
  private final ReplayContext context;
  private final AfterimageSinkTask task = new AfterimageSinkTask();
  private final EventLocations locations = new EventLocations();
  private long rejected;

  public Replay(
      Map<String, String> settings, List<String> files, InputStream stdin, ProgressLine progress) {
    this.settings = settings;
    this.files = files;
    this.stdin = stdin;
    this.progress = progress;
    var checked = new Settings(settings);
    this.connection = checked.connection();
    this.batchSize = checked.batchSize();
    this.tolerant = checked.toleratesErrors();
    this.context = new ReplayContext(settings, tolerant ? this::reject : null);
  }

  public ReplayResult run() {
    try (InputPass first = new InputPass(progress::println)) {
      // The task would wait minutes for a database that is down, and a wrong URL looks the same.
      ExistingDatabase.connect(connection, "the database").close();
      task.initialize(context);
      task.start(settings);
      first.feed();
      while (context.hasSeeks()) {
        context.rewind();
        try (InputPass again = new InputPass(saidBefore -> {})) {
          again.feed();
        }
      }
      return result(first);
    } catch (ConnectException e) {
      throw new CommandException(locations.describe(e), e);
    } finally {
      task.stop();
    }
  }

  private ReplayResult result(InputPass first) {
    Summary summary = task.summary();
    long filtered = first.events.filtered();
    return new ReplayResult(
        first.read + filtered + first.unreadable,
        summary.applied(),
        summary.late(),
        summary.repeats(),
        summary.passedOver(),
        filtered,
        first.unreadable + rejected,
        summary.waiting());
  }

  /**
   * One reading of the input. A task that has no room for records that must wait seeks back to
   * them, and then the files are read again.
   */
  private final class InputPass implements AutoCloseable {
    private final Consumer<String> remarks;
    private final EventReader events;
    private List<SinkRecord> batch = new ArrayList<>();
    private long bytesDelivered;
    private long read;
    private long unreadable;

    InputPass(Consumer<String> remarks) {
      this.remarks = remarks;
      events = new EventReader(files, stdin, settings, line -> remarks.accept("warning: " + line));
    }

    void feed() {
      try {
        for (SinkRecord record = next(); record != null; record = next()) {
          read++;
          add(record);
          if (batch.size() >= batchSize
              || events.eventBytes() - bytesDelivered > MAX_BATCH_BYTES
              || events.mayWait()) {
            deliver();
          }
        }
      } catch (UnreadableEventException | CommandException e) {
        finish();
        throw e;
      }
      finish();
    }

    private @Nullable SinkRecord next() {
      while (true) {
        requireFilesToSeek();
        try {
          return events.next();
        } catch (UnreadableEventException e) {
          if (!tolerant) {
            throw e;
          }
          unreadable++;
          remarks.accept("skipped " + e.getMessage());
        }
      }
    }

    private void add(SinkRecord record) {
      var partition = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
      if (context.wants(partition, record.originalKafkaOffset())) {
        context.assign(partition);
        locations.remember(record, events.location());
        batch.add(record);
      }
    }

    private void deliver() {
      task.put(batch);
      batch = new ArrayList<>();
      bytesDelivered = events.eventBytes();
      progress.update(read, events.fraction());
      while (context.isPaused()) {
        LockSupport.parkNanos(PAUSE.toNanos());
        task.put(List.of());
      }
    }

    private void finish() {
      deliver();
      task.flush(Map.of());
      requireFilesToSeek();
    }

    private void requireFilesToSeek() {
      if (context.hasSeeks() && events.hasPipe()) {
        throw new ConnectException(
            "More records must wait than batch.max.bytes holds, and a pipe cannot be read twice."
                + " Save the events to a file and replay that, or raise batch.max.bytes.");
      }
    }

    @Override
    public void close() {
      events.close();
    }
  }

  private Future<Void> reject(SinkRecord record, Throwable cause) {
    rejected++;
    progress.println("skipped " + locations.locate(record, ErrorLine.of(cause)));
    return CompletableFuture.completedFuture(null);
  }
}
