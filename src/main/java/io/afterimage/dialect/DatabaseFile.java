package io.afterimage.dialect;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.BlockedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The file of an embedded database, whose writers in this process take turns in order. */
public final class DatabaseFile {
  /** One small entry for each file that the process ever opened. */
  private static final Map<Path, Semaphore> TURNS = new ConcurrentHashMap<>();

  private static final Pattern PATH = Pattern.compile("(?:file:)?([^:?;][^?;]*).*");

  private final Semaphore turns;
  private boolean myTurn;

  private DatabaseFile(Semaphore turns) {
    this.turns = turns;
  }

  /** The path in what follows a URL's prefix. A database in memory has none. */
  public static Optional<Path> named(String location) {
    Matcher path = PATH.matcher(location);
    return path.matches() ? Optional.of(Path.of(path.group(1))) : Optional.empty();
  }

  /** The file at a location, which is what follows the URL's prefix, without its options. */
  public static DatabaseFile at(String location, boolean mayCreate) {
    if (location.isEmpty() || location.startsWith(":")) {
      return new DatabaseFile(new Semaphore(1)); // In memory.
    }
    Path file = Path.of(location).toAbsolutePath().normalize();
    if (!mayCreate && !Files.exists(file)) {
      throw new OperatorException("There is no database at " + file + ". Check the URL.");
    }
    try {
      Path real =
          Files.exists(file)
              ? file.toRealPath()
              : Objects.requireNonNull(file.getParent()).toRealPath().resolve(file.getFileName());
      return new DatabaseFile(TURNS.computeIfAbsent(real, unused -> new Semaphore(1, true)));
    } catch (IOException e) {
      throw new OperatorException(
          "The folder of " + file + " is missing or cannot be read. Create it, or change the URL.");
    }
  }

  public void awaitTurn() throws SQLException {
    try {
      myTurn = myTurn || turns.tryAcquire(Database.LOCK_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!myTurn) {
      throw new BlockedException("Another task is still writing to the database.");
    }
  }

  public void endTurn() {
    if (myTurn) {
      myTurn = false;
      turns.release();
    }
  }
}
