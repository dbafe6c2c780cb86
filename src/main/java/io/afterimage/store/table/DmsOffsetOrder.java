package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.SourceStream;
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

  /** Whether the change must be ordered against other partitions, which offsets cannot do. */
  public static boolean failsFor(Change change, TableMetadata metadata) {
    return change.stream().ordersByDmsTime()
        && (change.op() == Op.READ || change.op() == Op.TRUNCATE)
        && partitions(change, metadata).size() > 1;
  }

  private static List<SourceStream> partitions(Change change, TableMetadata metadata) {
    return metadata.origins().stream()
        .filter(stream -> stream.ordersByOffset() && stream.table().equals(change.stream().table()))
        .toList();
  }
}
