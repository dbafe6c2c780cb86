package io.afterimage.cli.output;

import io.afterimage.text.Printable;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/**
 * Where commands print. Each line is made {@link Printable}; {@code print} leaves text as it is.
 */
public final class Terminal extends PrintWriter {
  public Terminal(PrintWriter out) {
    super(out, true);
  }

  @Override
  public void println(@Nullable String line) {
    super.println(Printable.message(line));
  }
}
