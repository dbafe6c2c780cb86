package io.afterimage.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecordFormatsTest {
  private static final String NO_HISTORY = "changelog.enabled=false";
  private static final List<String> WIDER_KEY =
      List.of(
          "--set=primary.key.fields=id,day",
          "--set=primary.key.fields=id,day --set=batch.size=1 --set=" + NO_HISTORY,
          "--set=primary.key.fields=id,day --set=primary.key.mode=record_value --set=insert.mode=upsert"
              + " --set=delete.enabled=true --set=schema.evolution=basic");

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
    try (Topics topics = new Topics(Engine.SQLITE)) {
      Map<String, Object> schema = Map.of("type", "struct", "fields", List.of());
      topics.send(
          Stream.of(
                  Topics.change("c", null, "a").keyed().postgres(1, 10),
                  Topics.change("c", null, "b").keyed().postgres(11, 20),
                  Topics.change("d", "a", null).keyed().postgres(21, 30))
              .map(
                  s -> s.with("/value", Map.of("schema", schema, "payload", s.json().get("value"))))
              .toArray(Topics.Sent[]::new));
      assertThat(topics.lines("SELECT v FROM t")).containsExactly("b");

      // What JsonConverter leaves of such a record.
      Topics.Sent emptied =
          Topics.change("c", null, "c")
              .keyed()
              .with("/value", Map.of("schema", schema, "payload", Map.of()));
      assertThat(topics.run(emptied.toString(), "replay", "-").err()).contains("lists no fields");
    }
  }

  @Test
  void deleteWhoseKeyMayHoldADefaultIsRefusedIfItsRecordKeyHasAnotherRow() {
    for (String options : WIDER_KEY) {
      for (boolean together : List.of(true, false)) {
        try (TestDatabase db = Engine.SQLITE.create()) {
          Topic topic =
              new Topic("t")
                  .row("d", 3, "{'id':3,'day':'mon'}", null)
                  .row("c", 2, null, "{'id':2,'day':'mon'}")
                  .row("d", 2, "{'id':2,'day':'mon'}", null)
                  .row("c", 2, null, "{'id':2,'day':'wed'}")
                  .row("c", 1, null, "{'id':1,'day':'tue'}");
          if (!together) {
            topic.replay(db, options).success();
            topic.rewound().replay(db, options).success();
          }
          Cli cli = topic.row("d", 1, "{'id':1,'day':'mon'}", null).replay(db, options);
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
    for (String options : WIDER_KEY) {
      for (String before :
          new String[] {null, "{'id':1,'day':0,'page':''}", "{'id':1,'page':'a'}"}) {
        try (TestDatabase db = engine.create()) {
          Cli run =
              new Topic("visits")
                  .row("c", 1, null, "{'id':1,'day':5,'page':'a'}")
                  .row("u", 1, before, "{'id':1,'day':6,'page':'b'}")
                  .replay(db, options);

          assertThat(run.status()).isOne();
          assertThat(run.err()).contains("[day]", "REPLICA IDENTITY FULL", "primary.key.fields");
          assertThat(db.lines("SELECT page FROM visits")).containsExactly("a");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void keyFieldThatStaysOrIsTrulyBlankStopsNothing(Engine engine) {
    for (String options : WIDER_KEY) {
      try (TestDatabase db = engine.create()) {
        Topic visits =
            new Topic("visits")
                .row("u", 1, null, "{'id':1,'day':5,'page':'a'}")
                .row("u", 1, null, "{'id':1,'day':5,'page':'b'}")
                .row("c", 2, null, "{'id':2,'day':0,'page':''}")
                .row("d", 2, "{'id':2,'day':0,'page':''}", null);
        visits.replay(db, options).success();
        visits.row("c", 2, null, "{'id':2,'day':7,'page':'c'}").replay(db, options).success();
        visits.rewound().replay(db, options).success();

        assertThat(db.lines("SELECT page FROM visits ORDER BY id")).containsExactly("b", "c");
      }
    }
  }
}
