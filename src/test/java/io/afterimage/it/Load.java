package io.afterimage.it;

import io.afterimage.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;

/** Repeats one transaction on a thread of its own, until closed. Closing throws if it failed. */
final class Load implements AutoCloseable {
  interface Transaction {
    void run(Statement statement) throws SQLException;
  }

  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private volatile boolean stopping;

  Load(TestDatabase database, int pauseMillis, Transaction transaction) {
    Thread thread = new Thread(() -> repeat(database, pauseMillis, transaction), "load");
    thread.setDaemon(true);
    thread.start();
  }

  private void repeat(TestDatabase database, int pauseMillis, Transaction transaction) {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!stopping) {
        transaction.run(statement);
        connection.commit();
        Thread.sleep(pauseMillis);
      }
      done.complete(null);
    } catch (SQLException | InterruptedException | RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  @Override
  public void close() {
    stopping = true;
    done.join();
  }
}
