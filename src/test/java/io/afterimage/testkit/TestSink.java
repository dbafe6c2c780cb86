package io.afterimage.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.cli.Cli;
import io.afterimage.config.Settings;
import io.afterimage.connect.Pipeline;
import io.afterimage.connect.Pipelines;
import io.afterimage.dialect.Sessions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * The connector on a real database, with the test in the place of Kafka and the worker. Events
 * reach it as they do for users: {@linkplain #write through a task}, or {@linkplain #send through
 * the command replay}. Settings are given as {@code name=value}.
 */
public final class TestSink implements AutoCloseable {
  public final TestDatabase db;
  public final TestTaskContext context = new TestTaskContext();

  private final boolean ownsDatabase;
  private final Map<String, String> settings;
  private final List<TestEvent> appended = new ArrayList<>();
  private final Map<TopicPartition, Long> appendedTo = new HashMap<>();
  private long firstOffset;
  private Pipeline pipeline;

  private TestSink(TestDatabase db, boolean ownsDatabase, String... settings) {
    this.db = db;
    this.ownsDatabase = ownsDatabase;
    this.settings = properties(settings);
    context.assigned.add(new TopicPartition("t", 0));
  }

  /** A sink with a fresh database of its own, and no task. */
  public static TestSink on(Engine engine, String... settings) {
    return new TestSink(engine.create(), true, settings);
  }

  /** A sink with no task, on a database that stays the caller's to close. */
  public static TestSink on(TestDatabase db, String... settings) {
    return new TestSink(db, false, settings);
  }

  /** A sink with a running task, on a database that stays the caller's to close. */
  public static TestSink start(TestDatabase db, String... settings) {
    return start(db, Sessions::open, settings);
  }

  public static TestSink start(TestDatabase db, SessionOpener opener, String... settings) {
    TestSink sink = on(db, settings);
    sink.startTask(opener);
    return sink;
  }

  /** The settings of a connector that writes to that URL. */
  public static Settings settings(String url, String... settings) {
    return settings(url, properties(settings));
  }

  private static Settings settings(String url, Map<String, String> given) {
    Map<String, String> all = new HashMap<>(Map.of(Settings.URL, url));
    all.putAll(given);
    return new Settings(all);
  }

  private static Map<String, String> properties(String... settings) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.put(parts[0], parts[1]);
    }
    return properties;
  }

  /** Changes settings for the replays and tasks that start later. */
  public TestSink set(String... more) {
    settings.putAll(properties(more));
    return this;
  }

  // Kafka.

  /** Gives the events the next offsets of their partitions. */
  public List<TestEvent> append(TestEvent... events) {
    List<TestEvent> numbered = new ArrayList<>();
    for (TestEvent event : events) {
      TopicPartition partition = new TopicPartition(event.topic(), event.partition());
      numbered.add(event.atOffset(firstOffset + appendedTo.merge(partition, 1L, Long::sum) - 1));
    }
    appended.addAll(numbered);
    return numbered;
  }

  /** Makes that the next offset of every partition. */
  public TestSink fromOffset(long next) {
    firstOffset = next;
    appendedTo.clear();
    return this;
  }

  // The task.

  public void startTask(SessionOpener opener) {
    pipeline = Pipelines.start(settings(db.url(), settings), context, opener);
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  /** Appends the events, and gives them as a worker would. */
  public List<SinkRecord> records(TestEvent... events) {
    return append(events).stream().map(TestEvent::toRecord).toList();
  }

  /** Hands the events to the task as one poll, and does not wait for them. */
  public void put(TestEvent... events) {
    pipeline.put(records(events));
  }

  /** Hands the events to the task as one poll, and waits until they are written. */
  public TestSink write(TestEvent... events) {
    return write(records(events));
  }

  public TestSink write(List<SinkRecord> records) {
    pipeline.put(records);
    pipeline.flush();
    return this;
  }

  /** Writes each event in a transaction of its own. */
  public TestSink writeEach(TestEvent... events) {
    Stream.of(events).forEach(this::write);
    return this;
  }

  // The command replay.

  /** Appends the events and replays them in one run. */
  public TestSink send(TestEvent... events) {
    return replay(append(events));
  }

  /** Replays all that was ever appended, at the same offsets. */
  public TestSink rewind() {
    return replay(appended);
  }

  /** Replays the events as they are, with or without offsets. The run must succeed. */
  public TestSink replay(TestEvent... events) {
    return replay(List.of(events));
  }

  public TestSink replay(List<TestEvent> events) {
    tryReplay(events).success();
    return this;
  }

  public TestSink replay(Corpus capture) {
    tryReplayLines(capture.eventLines()).success();
    return this;
  }

  public Cli tryReplay(List<TestEvent> events) {
    return tryReplayLines(events.stream().map(TestEvent::toJson).toList());
  }

  public Cli tryReplayLines(List<String> lines) {
    List<String> args = new ArrayList<>(List.of("replay", "-", "--jdbc-url", db.url()));
    settings.forEach((name, value) -> args.add("--set=" + name + "=" + value));
    return Cli.withInput(String.join("\n", lines), args.toArray(String[]::new));
  }

  // The other commands, which are given only the database's URL.

  public Cli run(String... args) {
    return Cli.run(concat(args, "--jdbc-url", db.url()));
  }

  /** What a command prints, which must end with that status. */
  public String out(int status, String... args) {
    return expect(status, args).out();
  }

  /** The one line of a command that must fail with that status. */
  public String error(int status, String... args) {
    String error = expect(status, args).err();
    assertThat(error).hasLineCount(1);
    return error;
  }

  /** Each line that a command prints with {@code --json}. */
  public List<JsonNode> json(int status, String... args) {
    return out(status, concat(args, "--json")).lines().map(TestSink::parse).toList();
  }

  private Cli expect(int status, String... args) {
    Cli run = run(args);
    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(status);
    return run;
  }

  private static JsonNode parse(String line) {
    try {
      return new ObjectMapper().readTree(line);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + line, e);
    }
  }

  public static String[] concat(String[] first, String... more) {
    return Stream.concat(Stream.of(first), Stream.of(more)).toArray(String[]::new);
  }

  /** The query's rows as {@link TestDatabase#lines}, sorted as text. */
  public List<String> sortedLines(String sql) {
    return db.lines(sql).stream().sorted().toList();
  }

  @Override
  public void close() {
    if (pipeline != null) {
      pipeline.close();
    }
    if (ownsDatabase) {
      db.close();
    }
  }
}
