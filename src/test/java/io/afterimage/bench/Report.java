package io.afterimage.bench;

import java.util.Locale;

/** A Markdown table whose last column says whether each result's rows were right. */
final class Report {
  static final String RIGHT = "right";
  static final String NOTHING_TO_CHECK = "none";

  private final StringBuilder table = new StringBuilder();
  private boolean allRight = true;

  Report(String... headings) {
    table.append("| ").append(String.join(" | ", headings)).append(" | rows |\n");
    table.append("|---|").append("--:|".repeat(headings.length - 1)).append("---|\n");
  }

  static boolean passes(String check) {
    return check.equals(RIGHT) || check.equals(NOTHING_TO_CHECK);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  void add(String check, String cells, Object... values) {
    table.append("| ").append(String.format(Locale.ROOT, cells, values));
    table.append(" | ").append(check).append(" |\n");
    allRight &= passes(check);
  }

  boolean allRight() {
    return allRight;
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
