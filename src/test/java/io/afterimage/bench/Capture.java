package io.afterimage.bench;

import java.util.List;

/**
 * A workload's topics as Debezium wrote them.
 *
 * @param rows what the source held at the end
 */
record Capture(Workload workload, String prefix, long records, long changes, Fingerprint rows) {
  static List<String> topics(Workload workload, String prefix) {
    return workload.tableNames().stream().map(table -> prefix + ".public." + table).toList();
  }

  List<String> topics() {
    return topics(workload, prefix);
  }

  /** The tables' names in a sink. */
  List<String> tables() {
    return topics().stream().map(topic -> topic.replace('.', '_')).toList();
  }
}
