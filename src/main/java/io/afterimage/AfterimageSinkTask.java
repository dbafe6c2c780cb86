package io.afterimage;

import java.util.Collection;
import java.util.Map;
import io.afterimage.connect.Summary;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** The task's lifecycle. */
public final class AfterimageSinkTask extends SinkTask {
  @Override
  public String version() {
    return "0.1.0";
  }

  @Override
  public void start(Map<String, String> properties) {}

  @Override
  public void put(Collection<SinkRecord> records) {
    throw new UnsupportedOperationException("The task does not write yet");
  }

  public Summary summary() {
    throw new UnsupportedOperationException("The task does not write yet");
  }

  @Override
  public void stop() {}
}
