package io.afterimage.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.status.SuspectReport;
import io.afterimage.store.table.SuspectSummary;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints suspect marks, the same in every command. */
final class SuspectFormat {
  private SuspectFormat() {}

  record SuspectJson(
      String reason,
      @Nullable String column,
      String remedy,
      String meaning,
      long count,
      List<ObjectNode> keys) {

    static SuspectJson of(SuspectReport report) {
      SuspectSummary summary = report.summary();
      return new SuspectJson(
          summary.reason().label(),
          summary.column(),
          summary.reason().remedy(),
          summary.reason().meaning(),
          summary.count(),
          report.keys().stream().map(RowFormat.ofIdentity(report.layout())::json).toList());
    }
  }

  /** What follows the table's name on a line. */
  static String text(SuspectReport report) {
    SuspectSummary summary = report.summary();
    return "suspect, %s.%s %s".formatted(summary.cause(), keys(report), summary.reason().remedy());
  }

  private static String keys(SuspectReport report) {
    if (report.keys().isEmpty()) {
      return "";
    }
    RowFormat identity = RowFormat.ofIdentity(report.layout());
    long more = report.summary().count() - report.keys().size();
    String end = more == 0 ? "." : " and " + TextTable.count(more) + " more.";
    return report.keys().stream()
        .map(identity::pairs)
        .collect(Collectors.joining("; ", " Keys: ", end));
  }
}
