package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A task's pipeline on a real database, with the test in the worker's place. */
final class TestSink implements AutoCloseable {
  final Pipeline pipeline;
  final List<SinkRecord> deadLetters = new CopyOnWriteArrayList<>();
  volatile boolean paused;
  private long offset;

  /** Settings are given as {@code name=value}. */
  TestSink(TestDatabase database, String... settings) {
    this(database, Sessions::open, settings);
  }

  TestSink(TestDatabase database, RetryingWriter.Opener opener, String... settings) {
    pipeline = Pipeline.start(new Settings(properties(database, settings)), context(), opener);
  }

  static Map<String, String> properties(TestDatabase database, String... settings) {
    Map<String, String> properties = new HashMap<>(Map.of("connection.url", database.url()));
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.put(parts[0], parts[1]);
    }
    return properties;
  }

  /** Gives the records the next offsets. */
  List<SinkRecord> records(TestEvent... envelopes) {
    return Stream.of(envelopes).map(envelope -> envelope.toRecord(offset++)).toList();
  }

  TestSink fromOffset(long next) {
    offset = next;
    return this;
  }

  /** Writes the records as one poll. */
  TestSink write(TestEvent... envelopes) {
    return write(records(envelopes));
  }

  TestSink write(List<SinkRecord> records) {
    pipeline.put(records);
    pipeline.flush();
    return this;
  }

  /** Writes each record in a transaction of its own. */
  TestSink writeEach(TestEvent... envelopes) {
    Stream.of(envelopes).forEach(this::write);
    return this;
  }

  private SinkTaskContext context() {
    ErrantRecordReporter reporter =
        (record, error) -> {
          deadLetters.add(record);
          return CompletableFuture.completedFuture(null);
        };
    return (SinkTaskContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "errantRecordReporter" -> reporter;
                  case "assignment" -> Set.of(new TopicPartition("t", 0));
                  case "pause", "resume" -> {
                    paused = method.getName().equals("pause");
                    yield null;
                  }
                  default -> null;
                });
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
