package io.afterimage.cli.output;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** One line on a terminal that shows how far long work has come. Elsewhere it prints nothing. */
public final class ProgressLine implements AutoCloseable {
  private static final int BAR_WIDTH = 30;
  private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();

  private final PrintWriter err;
  private final boolean terminal;
  private final String unit;
  private final long started = System.nanoTime();
  private long lastDrawn = started - REDRAW_NANOS;
  private int drawnWidth;

  public ProgressLine(PrintWriter err, boolean terminal, String unit) {
    this.err = err;
    this.terminal = terminal;
    this.unit = unit;
  }

  /** Shows the count, with a bar unless the fraction that is done is unknown (NaN). */
  public synchronized void update(long count, double fraction) {
    long now = System.nanoTime();
    if (!terminal || now - lastDrawn < REDRAW_NANOS) {
      return;
    }
    lastDrawn = now;
    double rate = count * 1e9 / Math.max(now - started, 1);
    draw(bar(fraction) + String.format(Locale.ROOT, "%,d %s, %,.0f/s", count, unit, rate));
  }

  /** A consumer that adds each number it is given to a total, and shows that total. */
  public LongConsumer counter() {
    var total = new AtomicLong();
    return more -> update(total.addAndGet(more), Double.NaN);
  }

  /** Prints a line that stays, above the bar. */
  public synchronized void println(String line) {
    close();
    err.println(line);
  }

  @Override
  public synchronized void close() {
    if (drawnWidth > 0) {
      draw("");
    }
  }

  private static String bar(double fraction) {
    if (Double.isNaN(fraction)) {
      return "";
    }
    int percent = (int) (100 * Math.min(fraction, 1));
    int filled = percent * BAR_WIDTH / 100;
    return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + percent + "%  ";
  }

  private void draw(String line) {
    err.print(line + " ".repeat(Math.max(drawnWidth - line.length(), 0)) + "\r");
    err.flush();
    drawnWidth = line.length();
  }
}
