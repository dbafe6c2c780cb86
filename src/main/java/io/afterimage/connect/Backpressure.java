package io.afterimage.connect;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Pauses and resumes partitions, on Connect's thread. */
final class Backpressure {
  private final SinkTaskContext context;
  private final Set<TopicPartition> paused = new HashSet<>();

  Backpressure(SinkTaskContext context) {
    this.context = context;
  }

  /**
   * The worker remembers a pause across a rebalance, during which nothing can be resumed. So
   * whatever is assigned starts afresh.
   */
  void opened(Collection<TopicPartition> partitions) {
    context.resume(partitions.toArray(TopicPartition[]::new));
    paused.removeAll(partitions);
  }

  /** Leaves just these paused, or all. */
  void pause(boolean all, Set<TopicPartition> some) {
    if (!all && some.isEmpty() && paused.isEmpty()) {
      return;
    }
    Set<TopicPartition> pausing = new HashSet<>();
    Set<TopicPartition> resuming = new HashSet<>();
    for (TopicPartition partition : context.assignment()) {
      if (all || some.contains(partition)) {
        if (paused.add(partition)) {
          pausing.add(partition);
        }
      } else if (paused.remove(partition)) {
        resuming.add(partition);
      }
    }
    if (!pausing.isEmpty()) {
      context.pause(pausing.toArray(TopicPartition[]::new));
    }
    if (!resuming.isEmpty()) {
      context.resume(resuming.toArray(TopicPartition[]::new));
    }
  }
}
