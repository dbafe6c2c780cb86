package io.afterimage.connect;

import io.afterimage.change.OperatorException;
import io.afterimage.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;

/** The thread that writes, so that Connect's can decode the next batch and keep polling. */
final class Writer implements Runnable {
  private static final Duration IDLE_TICK = Duration.ofSeconds(1);

  /** While records keep coming, the one that a stuck record needs may be among those behind. */
  private static final int PATIENCE_UNDER_LOAD = 30;

  private final Backlog backlog;
  private final Destination destination;
  private final Sieve sieve;
  private final Retention retention;
  private final Duration patience;

  Writer(Settings settings, Backlog backlog, Destination destination, DeadLetters deadLetters) {
    this.backlog = backlog;
    this.destination = destination;
    sieve = new Sieve(destination::write, deadLetters::refused);
    retention = new Retention(settings, destination);
    patience = settings.retryBackoff().multipliedBy(settings.maxRetries());
  }

  @Override
  public void run() {
    try (destination) {
      destination.write(List.of());
      List<Parcel> stuck = List.of();
      while (!Thread.interrupted()) {
        List<Parcel> batch = backlog.take(stuck, IDLE_TICK);
        if (batch.isEmpty()) {
          // An operator may have released a staged transaction.
          destination.write(List.of());
        } else {
          boolean caughtUp = batch.size() == stuck.size();
          boolean full = backlog.fillsBatch(stuck);
          stuck = sieve.land(batch, parcel -> full || isHopeless(parcel, caughtUp));
        }
        retention.after(batch);
      }
    } catch (InterruptedException e) {
      // The task is stopping, and Kafka keeps what was not written.
    } catch (ConnectException e) {
      backlog.fail(e);
    } catch (OperatorException | Refusal e) {
      backlog.fail(new ConnectException(e.getMessage()));
    } catch (RuntimeException | Error e) {
      backlog.fail(new ConnectException("The writer failed unexpectedly: " + e, e));
    } finally {
      backlog.fail(new ConnectException("The task has stopped."));
    }
  }

  private boolean isHopeless(Parcel parcel, boolean caughtUp) {
    Duration waited =
        Duration.ofNanos(System.nanoTime() - Objects.requireNonNull(parcel.refusedAt));
    return backlog.isAtEnd()
        || waited.compareTo(caughtUp ? patience : patience.multipliedBy(PATIENCE_UNDER_LOAD)) >= 0;
  }
}
