package io.afterimage.cases;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecordFormatsTest {
  private static final String NO_HISTORY = "changelog.enabled=false";
  private static final String ID_AND_DAY = "primary.key.fields=id,day";
  private static final List<String[]> WIDER_KEY =
      List.of(
          new String[] {ID_AND_DAY},
          new String[] {ID_AND_DAY, "batch.size=1", NO_HISTORY},
          new String[] {
            ID_AND_DAY,
            "primary.key.mode=record_value",
            "insert.mode=upsert",
            "delete.enabled=true",
            "schema.evolution=basic"
          });

  @ParameterizedTest
  @EnumSource(Engine.class)
  void envelopeWithAPartialSchemaIsRead(Engine engine) {
    Case.of("shapes/flink-cdc-partial-schema")
        .holdsOn(engine)
        .holdsOn(engine, NO_HISTORY, "collection.name.format=${source.table}");
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void envelopeInAPayloadWithNoSchemaIsRead(Engine engine) {
    Case.of("shapes/payload-without-schema").holdsOn(engine).holdsOn(engine, NO_HISTORY);
  }

  @Test
  void envelopeWhoseSchemaListsNoFieldsIsRead() {
    try (TestSink sink = OneColumn.sink(Engine.SQLITE)) {
      Map<String, Object> schema = Map.of("type", "struct", "fields", List.of());
      sink.send(
          Stream.of(
                  OneColumn.change("c", null, "a").keyedByRow().postgres(1, 10),
                  OneColumn.change("c", null, "b").keyedByRow().postgres(11, 20),
                  OneColumn.change("d", "a", null).keyedByRow().postgres(21, 30))
              .map(s -> s.with("/value", Map.of("schema", schema, "payload", s.get("/value"))))
              .toArray(TestEvent[]::new));
      assertThat(sink.sortedLines("SELECT v FROM t")).containsExactly("b");

      // What JsonConverter leaves of such a record.
      TestEvent emptied =
          OneColumn.change("c", null, "c")
              .keyedByRow()
              .with("/value", Map.of("schema", schema, "payload", Map.of()));
      assertThat(sink.tryReplay(List.of(emptied)).err()).contains("lists no fields");
    }
  }

  @Test
  void deleteWhoseKeyMayHoldADefaultIsRefusedIfItsRecordKeyHasAnotherRow() {
    for (String[] settings : WIDER_KEY) {
      for (boolean together : List.of(true, false)) {
        try (TestSink sink = TestSink.on(Engine.SQLITE, settings)) {
          List<TestEvent> events =
              sink.append(
                  delete(100, row("id", 3, "day", "mon")),
                  create(200, row("id", 2, "day", "mon")),
                  delete(300, row("id", 2, "day", "mon")),
                  create(400, row("id", 2, "day", "wed")),
                  create(500, row("id", 1, "day", "tue")),
                  delete(600, row("id", 1, "day", "mon")));
          if (!together) {
            sink.replay(events.subList(0, 5)).replay(events.subList(0, 5));
          }
          Cli cli = sink.tryReplay(together ? events : events.subList(5, 6));
          assertThat(cli.err()).contains("offset 5", "REPLICA IDENTITY FULL");
          assertThat(cli.status()).isNotZero();
        }
      }
    }
  }

  @Test
  void heartbeatWithAShortSchemaNameGetsNoTable() {
    Case.of("shapes/protobuf-heartbeat").holdsOn(Engine.SQLITE);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void dmsBeforeImageColumnsAreTheBeforeImage(Engine engine) {
    Case.of("shapes/dms-before-image-columns").holdsOn(engine).holdsOn(engine, NO_HISTORY);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void anotherToolsEnvelopeIsRefusedByName(Engine engine) {
    Case.of("shapes/foreign-envelope-canal").withOutcome(1).holdsOn(engine);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void mongoIdsThatDifferOnlyInTypeHaveRowsOfTheirOwn(Engine engine) {
    Case.of("order/mongodb-id-types-collide").holdsOn(engine).holdsOn(engine, NO_HISTORY);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void mongoLookupThatFindsNothingDoesNotStopTheTask(Engine engine) {
    Case.of("order/mongodb-lookup-finds-nothing").holdsOn(engine).holdsOn(engine, NO_HISTORY);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void deleteWhoseKeyHoldsAMadeUpValueStopsTheTask(Engine engine) {
    Case.of("order/delete-blank-key-field")
        .withOutcome(1)
        .holdsOn(engine)
        .holdsOn(engine, NO_HISTORY);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void updateThatMovesAKeyFieldWithoutItsOldValueStopsTheTask(Engine engine) {
    for (String[] settings : WIDER_KEY) {
      for (Map<String, Object> before :
          Arrays.asList(null, visit(1, 0, ""), row("id", 1, "page", "a"))) {
        try (TestSink sink = TestSink.on(engine, settings)) {
          Cli run =
              sink.tryReplay(
                  sink.append(
                      create(100, visit(1, 5, "a")), update(200, before, visit(1, 6, "b"))));

          assertThat(run.status()).isOne();
          assertThat(run.err()).contains("[day]", "REPLICA IDENTITY FULL", "primary.key.fields");
          assertThat(sink.db.lines("SELECT page FROM t")).containsExactly("a");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void keyFieldThatStaysOrIsTrulyBlankStopsNothing(Engine engine) {
    for (String[] settings : WIDER_KEY) {
      try (TestSink sink = TestSink.on(engine, settings)) {
        sink.send(
            update(100, null, visit(1, 5, "a")),
            update(200, null, visit(1, 5, "b")),
            create(300, visit(2, 0, "")),
            delete(400, visit(2, 0, "")));
        sink.send(create(500, visit(2, 7, "c"))).rewind();

        assertThat(sink.db.lines("SELECT page FROM t ORDER BY id")).containsExactly("b", "c");
      }
    }
  }

  private static Map<String, Object> visit(int id, int day, String page) {
    return row("id", id, "day", day, "page", page);
  }
}
