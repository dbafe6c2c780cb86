package io.afterimage.metrics;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.heartbeat;
import static io.afterimage.testkit.TestEvent.row;

import io.afterimage.AfterimageSinkTask;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestTaskContext;
import java.util.List;
import java.util.Map;

/** A task that has written a change and heard a heartbeat, so that it has every kind of bean. */
public final class RunningTask implements AutoCloseable {
  public static final String TABLE = "orders";
  public static final String BEATS = "__debezium-heartbeat.shop";

  private final TestDatabase database = Engine.SQLITE.create();
  private final AfterimageSinkTask task = new AfterimageSinkTask();
  private final String connector;

  public RunningTask(String connector) {
    this.connector = connector;
    task.initialize(new TestTaskContext());
    task.start(Map.of("name", connector, "connection.url", database.url()));
    TestEvent change = create(1, row("id", 1)).table(TABLE).at(1000).captured(1420);
    task.put(List.of(change.toRecord(), heartbeat(2000).toRecord()));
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
