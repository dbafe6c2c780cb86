package io.afterimage.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server process that does not outlive this JVM, even if the JVM is killed. */
final class ChildProcess {
  private final Process process;
  private final Process watchdog;
  private final Path log;

  /** Starts the command. {@code orphanSignal} is what it gets should this JVM vanish. */
  ChildProcess(List<String> command, Path log, String orphanSignal) {
    this.log = log;
    process = launch(command, log);
    // The watchdog's input is a pipe from this JVM, so its read returns when the JVM is gone.
    watchdog =
        launch(List.of("sh", "-c", "read _; kill -" + orphanSignal + " " + process.pid()), log);
    var unused = process.onExit().thenRun(() -> watchdog.toHandle().destroyForcibly());
  }

  /** Runs a command to its end, and fails with its output unless it succeeds. */
  static void run(List<String> command, Path log) {
    if (launch(command, log).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(command + " failed:\n" + read(log));
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  String output() {
    return read(log);
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  void signal(String name) {
    launch(List.of("sh", "-c", "kill -" + name + " " + process.pid()), log).onExit().join();
  }

  /** Sends the signal and waits for the process to end. */
  void stop(String signal) {
    if (process.isAlive()) {
      signal(signal);
      process.onExit().join();
    }
    watchdog.toHandle().destroyForcibly();
  }

  private static Process launch(List<String> command, Path log) {
    try {
      return new ProcessBuilder(command)
          .directory(log.getParent().toFile())
          .redirectErrorStream(true)
          .redirectOutput(Redirect.appendTo(log.toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path log) {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
