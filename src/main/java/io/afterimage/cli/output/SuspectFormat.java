package io.afterimage.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.status.SuspectReport;
import io.afterimage.store.table.SuspectSummary;
import java.util.stream.Collectors;

/** Prints suspect marks, the same in every command. */
final class SuspectFormat {
  private SuspectFormat() {}

  static void json(ObjectNode json, SuspectReport suspected) {
    SuspectSummary suspicion = suspected.suspicion();
    json.put("reason", suspicion.reason().label())
        .put("column", suspicion.column())
        .put("remedy", suspicion.reason().remedy())
        .put("meaning", suspicion.reason().meaning())
        .put("count", suspicion.count());
    RowFormat identity = RowFormat.ofIdentity(suspected.layout());
    suspected.keys().stream().map(identity::json).forEach(json.putArray("keys")::add);
  }

  /** What follows the table's name on a line. */
  static String text(SuspectReport suspected) {
    SuspectSummary suspicion = suspected.suspicion();
    return "suspect, %s.%s %s"
        .formatted(suspicion.cause(), keys(suspected), suspicion.reason().remedy());
  }

  private static String keys(SuspectReport suspected) {
    if (suspected.keys().isEmpty()) {
      return "";
    }
    RowFormat identity = RowFormat.ofIdentity(suspected.layout());
    long more = suspected.suspicion().count() - suspected.keys().size();
    String end = more == 0 ? "." : " and " + TextTable.count(more) + " more.";
    return suspected.keys().stream()
        .map(identity::pairs)
        .collect(Collectors.joining("; ", " Keys: ", end));
  }
}
