package io.afterimage.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** A command as a user would run it, in a folder of the test's. */
final class Shell implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;

  Shell(Path folder, Object... command) throws IOException {
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", "-Djava.io.tmpdir=" + folder);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    process = builder.start();
  }

  /** Runs the command, which must succeed. */
  static Shell run(Path folder, Object... command) throws IOException, InterruptedException {
    try (Shell shell = new Shell(folder, command)) {
      assertThat(shell.awaitExit())
          .as("exit status, after%n%s%s", shell.out(), shell.err())
          .isZero();
      return shell;
    }
  }

  void type(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Sends SIGTERM and waits. */
  void terminate() throws InterruptedException {
    process.toHandle().destroy();
    awaitExit();
  }

  String out() throws IOException {
    return Files.readString(out);
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  private int awaitExit() throws InterruptedException {
    assertThat(process.waitFor(4, TimeUnit.MINUTES)).as("the command ended").isTrue();
    return process.exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
