package io.afterimage.connect;

import io.afterimage.change.Change;
import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Warns, once each, of the ways in which this source may change with no event to show it. */
final class CaptureGapWarnings {
  /** Debezium has no placeholder for an unchanged array of these. */
  private static final Set<Kind> SENT_AS_NULL =
      Set.of(Kind.INT16, Kind.FLOAT32, Kind.FLOAT64, Kind.DECIMAL);

  /** As in {@code orders_2026_01}, {@code orders_p3}, {@code orders_y2026m01}. */
  private static final Pattern PARTITION =
      Pattern.compile("(.*?)_(?:default|(?:p|part|y)?_?\\d[\\d_mqwd]*)");

  /** What the partitions of one table have in common. */
  private record Family(String log, String stem, List<Column> columns) {}

  private final Consumer<String> log;
  private final Set<String> warned = new HashSet<>();
  private final Set<String> tables = new HashSet<>();
  private final Map<Family, String> firstOfFamily = new HashMap<>();
  private final Map<String, RowSchema> updated = new HashMap<>();

  CaptureGapWarnings(Consumer<String> log) {
    this.log = log;
  }

  void see(Event event) {
    if (event instanceof ControlEvent control
        && control.about() == ControlEvent.Subject.SILENT_CASCADE) {
      once(
          "cascades",
          ("The schema change at %s declares a foreign key that cascades or sets NULL. MySQL and"
                  + " MariaDB send no event for the rows that it changes, so they stay here as they"
                  + " were. Have the application change those rows itself, or take snapshots with"
                  + " snapshot.sweep=true.")
              .formatted(control.coordinates()));
    } else if (event instanceof Change change && change.stream().kind() == LogKind.LSN) {
      if (change.op() != Op.TRUNCATE && tables.add(change.table())) {
        lookForPartitions(change);
      }
      if (change.op() == Op.UPDATE
          && change.before() == null
          && !change.schema().equals(updated.put(change.table(), change.schema()))) {
        lookForArrays(change);
      }
    }
  }

  private void lookForArrays(Change update) {
    for (Column column : update.schema().columns()) {
      Type element = column.type().element();
      if (element != null && SENT_AS_NULL.contains(element.kind())) {
        once(
            "array " + update.table() + " " + column.name(),
            ("Table %s: its updates have no before-image. Unless the source table has REPLICA"
                    + " IDENTITY FULL, a large value of column %s that an update leaves unchanged"
                    + " arrives as NULL, which looks like a real one. Set REPLICA IDENTITY FULL, and"
                    + " then take a snapshot.")
                .formatted(update.table(), column.name()));
      }
    }
  }

  private void lookForPartitions(Change first) {
    Matcher name = PARTITION.matcher(first.stream().table());
    if (!name.matches()) {
      return;
    }
    Family family = new Family(first.stream().log(), name.group(1), first.schema().columns());
    String sibling = firstOfFamily.putIfAbsent(family, first.table());
    if (sibling != null) {
      once(
          "partitions " + family.stem(),
          ("Tables %s and %s look like partitions of %s, which then has no table here. If they are,"
                  + " set publish_via_partition_root=true on the source's publication, or route"
                  + " their topics into one table.")
              .formatted(sibling, first.table(), family.stem()));
    }
  }

  private void once(String subject, String warning) {
    if (warned.add(subject)) {
      log.accept(warning);
    }
  }
}
