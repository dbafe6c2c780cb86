package io.afterimage.connect;

import io.afterimage.change.Delivery;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where bad records go: to Connect's reporter if errors are tolerated, and otherwise nowhere. */
final class DeadLetters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

  private final boolean tolerant;
  private final @Nullable ErrantRecordReporter reporter;
  private final Monitor monitor;

  DeadLetters(boolean tolerant, @Nullable ErrantRecordReporter reporter, Monitor monitor) {
    this.tolerant = tolerant;
    this.reporter = reporter;
    this.monitor = monitor;
  }

  boolean isTolerant() {
    return tolerant;
  }

  void unreadable(SinkRecord record, @Nullable String cause) {
    Delivery at =
        new Delivery(
            record.originalTopic(),
            record.originalKafkaPartition(),
            record.originalKafkaOffset(),
            null,
            0);
    send(record, null, "Cannot read the record at " + at + ": " + cause);
  }

  void refused(Parcel parcel, String cause) {
    String table = parcel.table();
    String into = table == null ? "" : " to table " + table;
    send(
        parcel.record,
        table,
        "Cannot write the record at " + parcel.delivery + into + ": " + cause);
  }

  /** Returns once the letter is safe, since its record's offset may then be committed. */
  private void send(@Nullable SinkRecord record, @Nullable String table, String message) {
    DataException error = new DataException(message);
    if (!tolerant || record == null) {
      throw error;
    }
    if (reporter == null) {
      LOG.warn("{} Skipped, since errors.tolerance=all and no dead-letter queue is set.", message);
    } else {
      try {
        reporter.report(record, error).get();
      } catch (ExecutionException e) {
        throw new ConnectException(
            message + " The dead-letter queue did not take it.", e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw error;
      }
    }
    monitor.deadLetter(table);
  }
}
