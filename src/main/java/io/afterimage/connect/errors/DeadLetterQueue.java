package io.afterimage.connect.errors;

import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.text.Log;
import io.afterimage.text.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where bad records go if errors are tolerated. Connect's reporter is not safe on two threads, so
 * the writer only leaves its dead letters here, and Connect's thread sends them.
 */
public final class DeadLetterQueue {
  private static final Log LOG = Log.of(DeadLetterQueue.class);

  private record DeadLetter(PendingRecord pending, SinkRecord record, String cause) {}

  private final @Nullable ErrantRecordReporter reporter;
  private final OffsetTracker offsets;

  private final List<DeadLetter> unsent = new ArrayList<>();

  public DeadLetterQueue(@Nullable ErrantRecordReporter reporter, OffsetTracker offsets) {
    this.reporter = reporter;
    this.offsets = offsets;
  }

  /**
   * Sets a record aside. Its offset is not passed before the dead letter is safe.
   *
   * @throws TableWriteException if errors are not tolerated, which is when it has not kept its
   *     record
   */
  void rejected(PendingRecord pending, String cause) {
    String into = pending.isChange() ? " to table " + pending.table : "";
    String message = "Cannot write the record at " + pending.coordinates + into + ": " + cause;
    if (pending.record == null) {
      throw new TableWriteException(message, pending.coordinates);
    }
    add(pending, pending.record, message);
  }

  synchronized void add(PendingRecord pending, SinkRecord record, String cause) {
    pending.done = true;
    unsent.add(new DeadLetter(pending, record, Printable.line(cause)));
  }

  /** For the writer, so that dead letters do not pile up. */
  public synchronized void awaitSent() throws InterruptedException {
    while (!unsent.isEmpty()) {
      wait();
    }
  }

  /** For Connect's thread. Returns once Kafka has the dead letters, and gives their records. */
  public List<PendingRecord> send() throws InterruptedException {
    List<DeadLetter> letters = unsent();
    if (letters.isEmpty()) {
      return List.of();
    }
    List<Future<Void>> receipts = new ArrayList<>();
    for (DeadLetter letter : letters) {
      if (reporter != null) {
        receipts.add(reporter.report(letter.record(), new DataException(letter.cause())));
      }
    }
    for (int i = 0; i < receipts.size(); i++) {
      try {
        receipts.get(i).get();
      } catch (ExecutionException e) {
        throw new ConnectException(
            letters.get(i).cause() + " The dead-letter queue did not take it.", e.getCause());
      }
    }
    sent(letters);
    return letters.stream().map(DeadLetter::pending).toList();
  }

  private synchronized List<DeadLetter> unsent() {
    return List.copyOf(unsent);
  }

  private synchronized void sent(List<DeadLetter> letters) {
    for (DeadLetter letter : letters) {
      LOG.warn("{} It is set aside, since errors.tolerance=all.", letter.cause());

      offsets.finish(letter.pending());
    }
    unsent.subList(0, letters.size()).clear();
    notifyAll();
  }
}
