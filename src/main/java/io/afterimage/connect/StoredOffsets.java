package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.store.task.Checkpoint;
import io.afterimage.store.task.Checkpoints;
import io.afterimage.text.Log;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Lets an operator move a connector's offsets without that looking like a loss of commits. */
public final class StoredOffsets {
  private static final Log LOG = Log.of(StoredOffsets.class);

  private StoredOffsets() {}

  /** Has the next tasks begin wherever Kafka says. False if the database could not be told. */
  public static boolean forget(Settings settings, Collection<TopicPartition> partitions) {
    List<Checkpoint.Partition> forgotten =
        partitions.stream()
            .map(id -> new Checkpoint.Partition(id.topic(), id.partition()))
            .toList();
    boolean told =
        RetryingConnection.runOnce(
            Sessions::open,
            settings,
            session -> new Checkpoints(session, settings.connectorName()).forget(forgotten));
    if (!told) {
      LOG.warn(
          "The database could not be told that the offsets have moved. If they moved forward,"
              + " delete the rows of connector {} from afterimage_offsets, or its tasks go back.",
          settings.connectorName());
    }
    return told;
  }
}
