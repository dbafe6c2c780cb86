package io.afterimage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** One run of the command line in this process, with what it printed. */
public record Cli(int status, String out, String err) {
  public static Cli run(String... args) {
    return withInput("", args);
  }

  public static Cli withInput(String stdin, String... args) {
    var out = new StringWriter();
    var err = new StringWriter();
    var in = new ByteArrayInputStream(stdin.getBytes(UTF_8));
    int status = Main.run(in, new PrintWriter(out), new PrintWriter(err), args);
    return new Cli(status, out.toString(), err.toString());
  }
}
