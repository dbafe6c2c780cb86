package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.Suspect;
import java.sql.SQLException;
import java.util.List;

/**
 * Format 1 ordered AWS DMS messages by Kafka offset. A table that was begun so goes on so, since
 * its changelog would not know the same messages by their time.
 */
public final class DmsOffsetOrder {
  private DmsOffsetOrder() {}

  /** The change with the kind of position that its table has. */
  public static Change keep(Change change, TableMetadata metadata) {
    return change.stream().ordersByDmsTime() && !partitions(change, metadata).isEmpty()
        ? change.orderedByOffset()
        : change;
  }

  /** Offsets cannot order a snapshot's read or a truncate against the other partitions. */
  public static void markIfPartitionsMix(List<Change> changes, TableContext table)
      throws SQLException {
    if (changes.stream().anyMatch(change -> spansPartitions(change, table.metadata()))) {
      table.suspects().raise(Suspect.Reason.PARTITIONS_APART, null);
    }
  }

  private static boolean spansPartitions(Change change, TableMetadata metadata) {
    return change.stream().ordersByDmsTime()
        && (change.op() == Op.READ || change.op() == Op.TRUNCATE)
        && partitions(change, metadata).size() > 1;
  }

  private static List<SourceStream> partitions(Change change, TableMetadata metadata) {
    return metadata.streams().stream()
        .filter(stream -> stream.ordersByOffset() && stream.table().equals(change.stream().table()))
        .toList();
  }
}
