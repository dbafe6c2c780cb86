package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.testkit.SessionOpener;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Lends the test kit the one way to start a pipeline that is not public. */
public final class Pipelines {
  private Pipelines() {}

  public static Pipeline start(Settings settings, SinkTaskContext context, SessionOpener opener) {
    return Pipeline.start(settings, context, opener::open);
  }
}
