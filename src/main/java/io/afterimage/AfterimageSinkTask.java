package io.afterimage;

import io.afterimage.config.Settings;
import io.afterimage.config.Version;
import io.afterimage.connect.Pipeline;
import io.afterimage.connect.Summary;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** The task's lifecycle. The work is the {@link Pipeline}'s. */
public final class AfterimageSinkTask extends SinkTask {
  private @Nullable Pipeline pipeline;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> properties) {
    pipeline = Pipeline.start(new Settings(properties), context);
  }

  @Override
  public void open(Collection<TopicPartition> partitions) {
    started().open(partitions);
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    started().close(partitions);
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    started().put(records);
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return started().written(consumed);
  }

  /** Waits until every record so far is written. A worker uses {@link #preCommit} instead. */
  @Override
  public void flush(Map<TopicPartition, OffsetAndMetadata> consumed) {
    started().flush();
  }

  /** What has become of the records so far. */
  public Summary summary() {
    return started().summary();
  }

  @Override
  public void stop() {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  private Pipeline started() {
    return Objects.requireNonNull(pipeline, "The task has not been started");
  }
}
