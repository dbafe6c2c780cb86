package io.afterimage.cli.output;

import io.afterimage.text.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows in aligned columns, for people. Numbers are aligned right, and no value is shortened. A long
 * table is printed in parts, each under its own heading, so that memory stays bounded.
 */
public final class TextTable {
  /** Stands for a cell to which nothing applies, as opposed to a NULL. */
  public static final String NONE = "-";

  private static final String NULL = "NULL";
  private static final int ROWS_PER_HEADING = 1000;

  /** A wider value overflows its column, so that it does not widen every other line too. */
  private static final int WIDEST = 80;

  private static final Pattern NUMBER =
      Pattern.compile("[~+-]?\\d[\\d,.]*( (ms|s|min|h|d))?|" + NULL + "|" + NONE + "|");

  private final PrintWriter out;
  private final List<String> heading;
  private final List<List<String>> rows = new ArrayList<>();
  private boolean started;

  public TextTable(PrintWriter out, List<String> heading) {
    this.out = out;
    this.heading = heading.stream().map(Printable::line).toList();
  }

  public TextTable(PrintWriter out, String... heading) {
    this(out, List.of(heading));
  }

  /** A count with its thousands marked. */
  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public void row(@Nullable Object... cells) {
    add(Arrays.asList(cells));
  }

  public void add(List<? extends @Nullable Object> cells) {
    rows.add(cells.stream().map(cell -> Printable.line(Objects.toString(cell, NULL))).toList());
    if (rows.size() == ROWS_PER_HEADING) {
      print();
    }
  }

  /** Prints the rows not yet printed; for a table with no rows, its heading. */
  public void print() {
    if (started && rows.isEmpty()) {
      return;
    }
    if (started) {
      out.println();
    }
    started = true;
    List<ColumnFormat> formats = IntStream.range(0, heading.size()).mapToObj(this::format).toList();
    println(heading, formats);
    println(formats.stream().map(format -> "-".repeat(format.width())).toList(), formats);
    rows.forEach(row -> println(row, formats));
    rows.clear();
  }

  private record ColumnFormat(int width, boolean right) {}

  private ColumnFormat format(int column) {
    List<String> cells = rows.stream().map(row -> row.get(column)).toList();
    int widest = cells.stream().mapToInt(TextTable::width).filter(w -> w <= WIDEST).max().orElse(0);
    return new ColumnFormat(
        Math.max(widest, width(heading.get(column))),
        cells.stream().allMatch(NUMBER.asMatchPredicate()));
  }

  private void println(List<String> cells, List<ColumnFormat> formats) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      String gap = " ".repeat(Math.max(0, formats.get(i).width() - width(cell)));
      line.append(formats.get(i).right() ? gap + cell : cell + gap).append("  ");
    }
    out.println(line.toString().stripTrailing());
  }

  /** The columns of a terminal that the text takes: two for CJK and emoji, none for an accent. */
  private static int width(String text) {
    return text.codePoints().map(TextTable::width).sum();
  }

  private static int width(int character) {
    if (Character.getType(character) == Character.NON_SPACING_MARK) {
      return 0;
    }
    boolean wide =
        (character >= 0x2E80 && character <= 0xA4CF)
            || (character >= 0xAC00 && character <= 0xD7A3)
            || (character >= 0xFF01 && character <= 0xFF60)
            || (character >= 0x1F300 && character <= 0x3FFFD);
    return wide ? 2 : 1;
  }
}
