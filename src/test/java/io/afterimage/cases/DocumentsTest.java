package io.afterimage.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.cli.Cli;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Dump;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** MongoDB's ids, binaries and missing documents. */
@ParameterizedClass
@EnumSource(Engine.class)
class DocumentsTest {
  private static final String HEX = "65a000000000000000000001";
  private static final String OBJECT_ID = "{'$oid':'" + HEX + "'}";
  private static final String UUID_TEXT = "3b241101-e2bb-4255-8caf-4136c566a962";
  private static final String UUID = "{'$binary':'OyQRAeK7QlWMr0E2xWapYg==','$type':'04'}";
  private static final String UUID_ID =
      "{'$binary':{'base64':'OyQRAeK7QlWMr0E2xWapYg==','subType':'04'}}";
  private static final String BYTES = "{'$binary':'AAH/','$type':'00'}";

  @AutoClose private final TestSink sink;
  private final TestDatabase db;
  private final MongoCollection items = new MongoCollection("items");

  DocumentsTest(Engine engine) {
    sink = TestSink.on(engine);
    db = sink.db;
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch.size=1", "changelog.enabled=false"})
  void ofTwoIdsThatLookAlikeTheLaterTypeIsTagged(String setting) {
    List<String> ids =
        List.of(
            "12",
            "'12'",
            "'" + HEX + "'",
            OBJECT_ID,
            "'ada'",
            UUID_ID,
            "'" + UUID_TEXT + "'",
            "'String(\\u002212\\u0022)'");
    sink.set(setting)
        .send(
            ids.stream()
                .map(id -> items.change("c", id, "'n':" + ids.indexOf(id)))
                .toArray(TestEvent[]::new));
    assertThat(db.lines("SELECT _id FROM items ORDER BY n"))
        .containsExactly(
            "12",
            "String(\"12\")",
            HEX,
            "ObjectId(\"" + HEX + "\")",
            "ada",
            UUID_TEXT,
            "String(\"" + UUID_TEXT + "\")",
            "String(\"String(\"12\")\")");

    for (int gone = ids.size() - 1; gone >= 0; gone--) {
      sink.send(items.change("d", ids.get(gone), null));
      assertThat(db.lines("SELECT n FROM items")).hasSize(gone).doesNotContain("" + gone);
    }
    assertSound();
  }

  @Test
  void aUuidIdKeepsItsRowWhenItsColumnBecomesText() {
    sink.send(items.change("c", UUID_ID, "'n':1"));
    sink.send(items.change("c", "7", "'n':2"), items.change("u", UUID_ID, "'n':3"));

    assertThat(db.lines("SELECT _id, n FROM items ORDER BY n"))
        .containsExactly("7|2", UUID_TEXT + "|3");
    assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch.size=1", "batch.size=100"})
  void binariesAreValuesInNewColumns(String setting) {
    sink.set(setting)
        .send(
            items.change("c", BYTES, "'uid':null,'photo':null,'mixed':'none'"),
            items.change("u", BYTES, "'uid':" + UUID + ",'photo':" + BYTES + ",'mixed':" + UUID),
            items.change("u", BYTES, "'uid':null,'photo':" + UUID + ",'mixed':" + BYTES),
            items.change("u", BYTES, "'uid':" + UUID + ",'photo':" + BYTES + ",'mixed':" + UUID));

    JsonNode row = onlyRow("items");
    assertThat(row.get("_id").asText()).isEqualTo("0001ff");
    assertThat(row.get("photo").asText()).isEqualTo("0001ff");
    assertThat(db.lines("SELECT uid, mixed FROM items"))
        .containsExactly(UUID_TEXT + "|" + UUID_TEXT);
    assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch.size=1", "changelog.enabled=false"})
  void anUpdateWithNoDocumentIsSuspectUntilTheNextChange(String setting) {
    sink.set(setting)
        .send(
            items.change("c", "1", "'n':1"),
            items.change("c", "2", "'n':2"),
            items.change("u", "1", null),
            items.change("u", "2", "'n':2", null));
    assertThat(db.lines("SELECT n FROM items ORDER BY n")).containsExactly("1", "2");
    assertSuspect();

    sink.send(items.change("u", "1", null), items.change("d", "1", null));
    assertSuspect();

    sink.send(items.change("u", "2", "'n':3", "'n':4")).rewind();
    assertThat(db.lines("SELECT n FROM items")).containsExactly("4");
    assertSound();
  }

  @Test
  void textInAColumnOfBytesStopsTheTaskWithTheStatementsToRun() {
    Cli run =
        sink.tryReplay(
            sink.append(
                items.change("c", "1", "'photo':" + BYTES),
                items.change("u", "1", "'photo':'none'")));

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("photo", "ALTER TABLE");
  }

  @Test
  void ddlTakesNoKeyFromATombstone() {
    String events = String.join("\n", Corpus.of("mongo-basic").eventLines());

    assertThat(Cli.on(db.url(), "ddl -", events).success()).contains("CREATE TABLE", "photo");
  }

  @Test
  void aLookupThatSawALaterChangeIsNotSuspect() {
    sink.send(
        items.change("c", "1", "'n':1"),
        items.change("u", "1", "'n':1", "'n':3"),
        items.change("u", "1", "'n':2", "'n':3"));

    assertThat(db.lines("SELECT n FROM items")).containsExactly("3");
    Cli.on(db.url(), "status --check").success();
  }

  /**
   * Give the launcher of release 0.1.0 as -Dafterimage.release to have it write the dumps again.
   */
  @Test
  void whatTheReleaseStoredKeepsItsKeysAndItsSpelling() throws IOException, InterruptedException {
    List<String> ids = List.of(OBJECT_ID, "'65a000000000000000000002'", "'ada'", "7", "'8'");
    MongoCollection numbers = new MongoCollection("numbers");
    MongoCollection uuids = new MongoCollection("uuids");
    String binaries = "'uid':" + UUID + ",'photo':" + BYTES;
    List<TestEvent> released = new ArrayList<>();
    ids.forEach(id -> released.addAll(sink.append(items.change("c", id, "'n':0"))));
    released.addAll(
        sink.append(numbers.change("c", "7", "'n':0"), uuids.change("c", UUID_ID, binaries)));
    loadAsReleased(released.stream().map(TestEvent::toJson).collect(joining("\n")));
    List<String> storedIds = db.lines("SELECT _id FROM items");
    List<String> storedBinaries = db.lines("SELECT _id, uid, photo FROM uuids");

    sink.send(ids.stream().map(id -> items.change("u", id, "'n':1")).toArray(TestEvent[]::new));
    sink.send(numbers.change("c", "'7'", "'n':2"), numbers.change("u", "7", "'n':1"));
    sink.send(uuids.change("u", UUID_ID, binaries + ",'later':" + UUID));

    assertThat(db.lines("SELECT _id FROM items"))
        .containsExactlyInAnyOrderElementsOf(storedIds)
        .hasSize(5);
    assertThat(db.lines("SELECT DISTINCT n FROM items")).containsExactly("1");
    assertThat(db.lines("SELECT _id FROM numbers ORDER BY n"))
        .containsExactly("7", "String(\"7\")");
    assertThat(db.lines("SELECT _id, uid, photo FROM uuids")).isEqualTo(storedBinaries);
    assertThat(db.lines("SELECT later FROM uuids")).containsExactly(UUID_TEXT);
    assertSound();
  }

  private void loadAsReleased(String events) throws IOException, InterruptedException {
    Path file =
        Path.of(
            "src/test/resources/format-1/documents",
            db.engine().name().toLowerCase(Locale.ROOT) + ".sql");
    String launcher = System.getProperty("afterimage.release");
    if (launcher != null) {
      try (TestDatabase fresh = db.engine().create()) {
        Process run =
            new ProcessBuilder(launcher, "replay", "-", "--jdbc-url=" + fresh.url())
                .redirectErrorStream(true)
                .start();
        try (var in = run.getOutputStream()) {
          in.write(events.getBytes(UTF_8));
        }
        String printed = new String(run.getInputStream().readAllBytes(), UTF_8);
        assertThat(run.waitFor()).as(printed).isZero();
        Files.writeString(file, new Dump(fresh).script());
      }
    }
    new Dump(db).load(Files.readString(file));
  }

  private JsonNode onlyRow(String table) {
    return sink.json(0, "as-of", "--time=2999-01-01", "--table=" + table).get(0);
  }

  private void assertSuspect() {
    Cli check = Cli.on(db.url(), "status --check");
    assertThat(check.status()).isOne();
    assertThat(check.out() + check.err()).contains("capture.mode");
  }

  private void assertSound() {
    Cli.on(db.url(), "status --check").success();
    Cli.on(db.url(), "verify").success();
  }
}
