package io.afterimage.testkit;

import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** A running PostgreSQL, MariaDB or MySQL. It stops on close, or else when the JVM exits. */
public final class DatabaseServer implements AutoCloseable {
  public static final String HOST = "127.0.0.1";
  public static final String USER = "afterimage";
  public static final String PASSWORD = "kit-s3cret";

  /** Where a server runs: in a container or as a local process. */
  interface Runner {
    void start();

    void stop();

    /** Throws, with the server's log, if it has died. */
    void checkAlive();

    void discard();
  }

  private final Engine engine;
  private final int port;
  private final Runner runner;
  private final AtomicInteger created = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();

  private DatabaseServer(Engine engine, int port, Runner runner) {
    this.engine = engine;
    this.port = port;
    this.runner = runner;
  }

  static DatabaseServer start(Engine engine, boolean capturable) {
    return Docker.HERE.orElse(
        engine.name(),
        () -> start(engine, port -> new ContainerRunner(engine, port, capturable)),
        () -> start(engine, port -> LocalRunner.of(engine, port, capturable)));
  }

  static DatabaseServer start(Engine engine, IntFunction<Runner> onPort) {
    int port = TempFolders.freePort();
    DatabaseServer server = new DatabaseServer(engine, port, onPort.apply(port));
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    try {
      server.resume();
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    return server;
  }

  public int port() {
    return port;
  }

  /** A fresh, empty database on this server. */
  public TestDatabase create() {
    String name = "test_" + created.incrementAndGet();
    admin().execute("CREATE DATABASE " + name);
    return new TestDatabase(engine, name, url(name), () -> drop(name));
  }

  /** Takes the server down under its clients, and keeps its data. */
  public void stop() {
    runner.stop();
  }

  /** Brings a stopped server up on the same port, and waits until it answers. */
  public void resume() {
    runner.start();
    await(engine + " to accept connections")
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .atMost(Duration.ofMinutes(3))
        .until(this::answers);
  }

  public void restart() {
    stop();
    resume();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      runner.discard();
    }
  }

  private boolean answers() {
    runner.checkAlive();
    try (Connection connection = DriverManager.getConnection(admin().url())) {
      return connection.isValid(0);
    } catch (SQLException notYet) {
      return false;
    }
  }

  private void drop(String name) {
    if (closed.get()) {
      return;
    }
    // A failed test may leave a transaction open, and that must not hang the run.
    if (engine == Engine.POSTGRESQL) {
      admin().execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
    } else {
      admin().execute("SET lock_wait_timeout = 10", "DROP DATABASE IF EXISTS " + name);
    }
  }

  private TestDatabase admin() {
    String name = engine == Engine.POSTGRESQL ? "postgres" : "mysql";
    return new TestDatabase(engine, name, url(name), () -> {});
  }

  private String url(String database) {
    String rest = "://%s:%d/%s?user=%s&password=%s".formatted(HOST, port, database, USER, PASSWORD);
    return switch (engine) {
      case POSTGRESQL -> "jdbc:postgresql" + rest;
      case MARIADB -> "jdbc:mariadb" + rest;
      default -> "jdbc:mysql" + rest + "&sslMode=DISABLED&allowPublicKeyRetrieval=true";
    };
  }
}
