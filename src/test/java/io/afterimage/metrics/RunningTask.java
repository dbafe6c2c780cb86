package io.afterimage.metrics;

import io.afterimage.AfterimageSinkTask;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A task that has written a change and heard a heartbeat, so that it has every kind of bean. */
public final class RunningTask implements AutoCloseable {
  public static final String TABLE = "orders";
  public static final String BEATS = "__debezium-heartbeat.shop";

  private final TestDatabase database = Engine.SQLITE.create();
  private final AfterimageSinkTask task = new AfterimageSinkTask();
  private final String connector;

  public RunningTask(String connector) {
    this.connector = connector;
    task.initialize(
        (SinkTaskContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SinkTaskContext.class},
                (proxy, method, arguments) ->
                    method.getName().equals("assignment") ? Set.of() : null));
    task.start(Map.of("name", connector, "connection.url", database.url()));
    String change =
        """
        {"op":"c","after":{"id":1},"source":{"lsn":1,"ts_ms":1000},"ts_ms":1420}
        """;
    task.put(
        List.of(
            new SinkRecord(TABLE, 0, null, Map.of("id", 1L), null, change, 0),
            new SinkRecord(BEATS, 0, null, null, null, Map.of("ts_ms", 2000L), 0)));
    task.flush(Map.of());
  }

  public Beans beans() {
    return new Beans(connector);
  }

  @Override
  public void close() {
    task.stop();
    database.close();
  }
}
