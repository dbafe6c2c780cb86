package io.afterimage.cli;

import io.afterimage.AfterimageSinkTask;
import io.afterimage.config.Settings;
import io.afterimage.connect.Summary;
import io.afterimage.sql.ConnectionOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Plays the worker's part for one task: feeds it batches, heeds its pauses, and awaits the end. */
final class Replay {
  private static final long MAX_BATCH_BYTES = 16 << 20;
  private static final Duration PAUSE = Duration.ofMillis(2);

  /** The task's counts, and those of the records that never reached it. */
  record Outcome(long records, long filtered, long skipped, Summary summary) {}

  private final Map<String, String> settings;
  private final EventReader events;
  private final Progress progress;
  private final ConnectionOptions connection;
  private final int batchSize;
  private final boolean tolerant;
  private final ReplayContext context;
  private final AfterimageSinkTask task = new AfterimageSinkTask();
  private final Places places = new Places();
  private final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
  private final AtomicLong rejected = new AtomicLong();
  private List<SinkRecord> batch = new ArrayList<>();
  private long bytesDelivered;
  private long read;
  private long unreadable;

  Replay(Map<String, String> settings, EventReader events, Progress progress) {
    this.settings = settings;
    this.events = events;
    this.progress = progress;
    var checked = new Settings(settings);
    this.connection = checked.connection();
    this.batchSize = checked.batchSize();
    this.tolerant = checked.toleratesErrors();
    this.context = new ReplayContext(settings, tolerant ? this::reject : null);
  }

  Outcome run() {
    // The task would wait minutes for a database that is down, and a wrong URL looks the same.
    ExistingDatabase.connect(connection, "the database").close();
    task.initialize(context);
    try {
      task.start(settings);
      feed();
      long filtered = events.filtered();
      return new Outcome(
          read + filtered + unreadable, filtered, unreadable + rejected.get(), task.summary());
    } catch (ConnectException e) {
      throw new CommandException(places.locate(ErrorLine.of(e)), e);
    } finally {
      task.stop();
    }
  }

  private void feed() {
    try {
      for (SinkRecord record = next(); record != null; record = next()) {
        read++;
        places.remember(record, events.place());
        batch.add(record);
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
      try {
        return events.next();
      } catch (UnreadableEventException e) {
        if (!tolerant) {
          throw e;
        }
        unreadable++;
        progress.println("skipped " + e.getMessage());
      }
    }
  }

  private void deliver() {
    for (SinkRecord record : batch) {
      var partition = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
      if (offsets.put(partition, new OffsetAndMetadata(record.originalKafkaOffset() + 1)) == null) {
        context.assign(partition);
        task.open(List.of(partition));
      }
    }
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
    task.flush(offsets);
  }

  private Future<Void> reject(SinkRecord record, Throwable cause) {
    rejected.incrementAndGet();
    progress.println("skipped " + places.locate(record, ErrorLine.of(cause)));
    return CompletableFuture.completedFuture(null);
  }
}
