package io.afterimage.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.cli.replay.EventReader;
import io.afterimage.cli.replay.JsonObjects;
import io.afterimage.cli.replay.UnreadableEventException;
import io.afterimage.testkit.Corpus;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON in these tests is written with apostrophes for quotes. */
class EventReaderTest {
  private static final String GOOD = "{'topic':'t','value':{'id':1}}";
  private static final String NAN =
      "{'topic':'t','value':{'schema':{'type':'double'},'payload':'NaN'}}";

  private final List<String> warnings = new ArrayList<>();

  static Stream<Named<byte[]>> savedForms() throws IOException {
    List<String> lines = Corpus.of("pg-types").eventLines();
    String plain = String.join("\n", lines);
    String array = "[" + String.join(",", lines) + "]";
    var json = new ObjectMapper();
    return Stream.of(
        named("BOM and CRLF", ("\uFEFF" + String.join("\r\n", lines) + "\r\n").getBytes(UTF_8)),
        named("blank lines", ("\n \n" + String.join("\n\n", lines) + "\n\n").getBytes(UTF_8)),
        named("joined files", String.join("\n\uFEFF", lines).getBytes(UTF_8)),
        named("kcat's remarks", (plain + "\n% Reached end of topic t [0]").getBytes(UTF_8)),
        named("Markdown fence", ("```json\n" + plain + "\n```").getBytes(UTF_8)),
        named("array", array.getBytes(UTF_8)),
        named("pretty", json.readTree(array).toPrettyString().getBytes(UTF_8)),
        named("UTF-16 with BOM", plain.getBytes(UTF_16)),
        named("UTF-16LE", plain.getBytes(UTF_16LE)),
        named("gzip", gzip(plain.getBytes(UTF_8))));
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void filesAsPeopleSaveThemReadLikeCleanOnes(byte[] saved) {
    List<String> lines = Corpus.of("pg-types").eventLines();
    List<SinkRecord> clean = drain(reader(String.join("\n", lines).getBytes(UTF_8), Map.of()));

    assertThat(drain(reader(saved, Map.of()))).hasSameSizeAs(lines).isEqualTo(clean);
  }

  @Test
  void kcatLineGivesKeyTimestampAndHeaders() {
    SinkRecord record =
        only(
            "{'topic':'t','partition':2.0,'offset':'9','tstype':'create','ts':1700,'broker':1,"
                + "'headers':['__lsn','4101','gone',null],"
                + "'key':'{\\'id\\':1}','payload':'{\\'id\\':1,\\'name\\':\\'é\\'}'}");

    assertThat(record.kafkaPartition()).isEqualTo(2);
    assertThat(record.kafkaOffset()).isEqualTo(9);
    assertThat(record.timestamp()).isEqualTo(1700);
    assertThat(record.key()).isEqualTo(Map.of("id", 1L));
    assertThat(record.value()).isEqualTo(Map.of("id", 1L, "name", "é"));
    assertThat(record.headers().lastWithName("__lsn").value()).isEqualTo((short) 4101);
    assertThat(record.headers().lastWithName("gone").value()).isNull();
  }

  @Test
  void kcatTombstoneMayHaveAPlainTextKey() {
    SinkRecord record = only("{'topic':'t','key':'shop.orders','payload':null}");

    assertThat(record.key()).isEqualTo("shop.orders");
    assertThat(record.value()).isNull();
  }

  @Test
  void bareEventsTakeTheirTableAsTopicAndAreCountedPerTopic() {
    String events =
        """
        {'op':'c','source':{'table':'a'}}
        {'data':{},'metadata':{'table-name':'b'}}
        null
        {'key':{'id':1},'value':{'op':'d','source':{'table':'a'}}}
        {'key':{'id':1},'value':null}
        """;

    assertThat(read(events, Map.of()))
        .extracting(record -> record.topic() + record.kafkaOffset() + " " + record.timestamp())
        .containsExactly("a0 null", "b0 null", "a1 null", "a2 null");
  }

  @Test
  void eventWithNoTableNeedsOneConfiguredTopic() {
    assertThat(read("{'id':1}", Map.of("topics", "rows")).get(0).topic()).isEqualTo("rows");
    assertThatThrownBy(() -> only("{'id':1}")).hasMessageContaining("--set topics=NAME");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "org.apache.kafka.connect.json.JsonConverter", "FastJsonConverter"})
  void schemasAreDetectedForEachRecordAndNullStaysNull(String converter) {
    String withSchema =
        "{'topic':'t','value':{'schema':{'type':'struct','fields':[{'field':'id','type':'int32',"
            + "'optional':true,'default':5}]},'payload':{'id':null}}}";

    List<SinkRecord> records =
        read(
            withSchema + GOOD,
            Map.of("value.converter", converter, "value.converter.schemas.enable", "true"));

    assertThat(((Struct) records.get(0).value()).getWithoutDefault("id")).isNull();
    assertThat(records.get(1).value()).isEqualTo(Map.of("id", 1L));
  }

  @Test
  void numbersKeepEveryDigit() {
    assertThat(only("{'topic':'t','value':{'n':12345678901234567890.123456789}}").value())
        .isEqualTo(Map.of("n", new BigDecimal("12345678901234567890.123456789")));
    assertThat(only(NAN).value()).isEqualTo(Double.NaN);
  }

  @Test
  void jsonConverterIsUsedWhenNamedWithOneWarningOfWhatItAlters() {
    List<SinkRecord> records =
        read(String.join("\n", GOOD, NAN, NAN), Map.of("value.converter", "JsonConverter"));

    assertThat(records.get(1).value()).isEqualTo(0.0);
    assertThat(warnings).singleElement().asString().contains("standard input:2", "NaN");
  }

  @Test
  void transformsRunUnderTheirPredicates() {
    Map<String, String> settings =
        Map.of(
            "transforms", "drop, route",
            "transforms.drop.type", "org.apache.kafka.connect.transforms.Filter",
            "transforms.drop.predicate", "wanted",
            "transforms.drop.negate", "true",
            "predicates", "wanted",
            "predicates.wanted.type", "TopicNameMatches",
            "predicates.wanted.pattern", "t",
            "transforms.route.type", "RegexRouter",
            "transforms.route.regex", "(.*)",
            "transforms.route.replacement", "new_$1");

    assertThat(read("{'topic':'other','value':{}}" + GOOD, settings))
        .extracting(record -> record.originalTopic() + " " + record.topic())
        .containsExactly("t new_t");
  }

  @Test
  void unknownTransformSaysWhereToPutIt() {
    assertThatThrownBy(() -> read(GOOD, Map.of("transforms", "x", "transforms.x.type", "a.B")))
        .hasMessageContainingAll("transforms.x.type", "a.B", "plugin.path");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'topic':'t','value':{'a':'secret",
        "{'topic':'t','value':{'a':'secret'",
        "{'topic':'t','value':",
        "{'topic':'t','value':{'a':secret}}",
        "{'topic':'t','partition':-1,'value':'secret'}",
        "{'topic':'t','key':'secret'}",
        "{'topic':'t','headers':['secret'],'value':1}",
        "{'topic':'t','value':{'schema':{'type':'int32'},'payload':'secret'}}",
        "id,secret"
      })
  void badEventIsNamedByLineAndTheRestCanStillBeRead(String bad) {
    var events = reader(json(String.join("\n", GOOD, "", bad, GOOD, GOOD)), Map.of());

    assertThat(events.next()).isNotNull();
    assertThatThrownBy(events::next)
        .isInstanceOf(UnreadableEventException.class)
        .hasMessageStartingWith("standard input:3: ")
        .hasMessageNotContaining("secret");
    assertThat(drain(events)).hasSize(2);
    assertThat(events.location()).isEqualTo("standard input:5");
  }

  @Test
  void inputThatIsCutOffIsNeverTakenForComplete() throws IOException {
    byte[] zipped = gzip(json(GOOD.repeat(100)));

    assertThatThrownBy(() -> read("[" + GOOD + ",", Map.of())).hasMessageContaining("cut off");
    assertThatThrownBy(() -> drain(reader(Arrays.copyOf(zipped, zipped.length - 12), Map.of())))
        .hasMessageContaining("cannot read on");
  }

  @Test
  void unquotedNanIsRefusedWithTheFix() {
    assertThatThrownBy(() -> only("{'topic':'t','value':NaN}")).hasMessageContaining("in quotes");
  }

  @Test
  void damagedUtf16IsRefusedRatherThanAltered() {
    String event = "{\"topic\":\"t\",\"value\":{\"a\":\"?bc\"}}";
    byte[] damaged = event.getBytes(UTF_16LE);
    damaged[2 * event.indexOf('?') + 1] = (byte) 0xd8; // Half a surrogate pair.

    assertThatThrownBy(() -> drain(reader(damaged, Map.of())))
        .hasMessageContaining("cannot read on");
  }

  @Test
  void legacyEncodingIsRefusedWithTheFix() {
    byte[] latin = "{\"topic\":\"t\",\"value\":{\"a\":\"café au lait\"}}".getBytes(ISO_8859_1);

    assertThatThrownBy(() -> drain(reader(latin, Map.of()))).hasMessageContaining("as UTF-8");
  }

  @Test
  void inputPastALimitIsRefused() {
    assertThatThrownBy(() -> only("{'a':'" + "x".repeat(JsonObjects.MAX_MEBIBYTES << 20) + "'}"))
        .hasMessageContaining("64 MiB");
    assertThatThrownBy(() -> only("{'a':" + "[".repeat(50_000) + "]".repeat(50_000) + "}"))
        .hasMessageContaining("levels");
  }

  private SinkRecord only(String text) {
    List<SinkRecord> records = read(text, Map.of());
    assertThat(records).hasSize(1);
    return records.get(0);
  }

  private List<SinkRecord> read(String text, Map<String, String> settings) {
    return drain(reader(json(text), settings));
  }

  private EventReader reader(byte[] input, Map<String, String> settings) {
    return new EventReader(List.of("-"), new ByteArrayInputStream(input), settings, warnings::add);
  }

  private static List<SinkRecord> drain(EventReader events) {
    List<SinkRecord> records = new ArrayList<>();
    for (SinkRecord record = events.next(); record != null; record = events.next()) {
      records.add(record);
    }
    return records;
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write(plain);
    }
    return zipped.toByteArray();
  }
}
