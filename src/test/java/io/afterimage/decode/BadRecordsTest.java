package io.afterimage.decode;

import static io.afterimage.decode.Records.change;
import static io.afterimage.decode.Records.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.error.BadRecordException;
import io.afterimage.testkit.Corpus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRecordsTest {
  private static final String SECRET = "private-value";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'id':1}    | private-value                                            | not valid JSON at line 1
      {'id':1}    | ['private-value']                                        | not an object
      {'id':1}    | {'op':'private-value','after':{'id':1}}                  | op is missing, or none of
      {'id':1}    | {'after':{'id':1},'source':{}}                           | op is missing
      {'id':1}    | {'op':'u','before':{'id':1},'after':null}                | no row in after
      {'id':1}    | {'op':'u','before':'private-value','after':{'id':1}}     | before is not a row
      {'id':null} | {'op':'c','after':{'id':null}}                           | field id has no value
      private     | {'op':'c','after':{'id':1}}                              | primary.key.fields
                  | {'op':'d','before':null,'source':{}}                     | names no row
                  | {}                                                       | no columns
      {'id':1}    | {'id':1,'n':1e999999999}                                 | field n holds no valid decimal
      {'id':1}    | {'id':1,'__op':'private-value'}                          | __op
      {'id':1}    | {'schema':{'type':'struct','fields':[{'field':'u','type':'string','name':'io.debezium.data.Uuid'}]},'payload':{'u':'private-value'}} | field u holds no valid uuid
      """)
  void theErrorNamesTheCauseButNoValue(String key, String value, String cause) {
    SinkRecord record =
        Records.of(key == null ? null : key.replace('\'', '"'), value.replace('\'', '"'));
    assertThatThrownBy(() -> change(record))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining(SECRET)
        .hasNoCause();
  }

  @Test
  void recordsPastALimitAreRefused() {
    String deep = "{\"v\":" + "[".repeat(100_000) + "]".repeat(100_000) + "}";
    assertThatThrownBy(() -> change(Records.of(null, deep)))
        .hasMessageContaining("nest 100 levels");
    assertThatThrownBy(() -> change(json(null, "{'v':" + "[".repeat(150) + "]".repeat(150) + "}")))
        .hasMessageContaining("100 levels");
    assertThatThrownBy(() -> change(Records.of(null, Map.of("v", new byte[RecordLimits.BYTES]))))
        .hasMessageContaining("64 MiB");
    assertThat(change(Records.of(null, rowOf(RecordLimits.COLUMNS))).after().size())
        .isEqualTo(RecordLimits.COLUMNS);
    assertThatThrownBy(() -> change(Records.of(null, rowOf(RecordLimits.COLUMNS + 1))))
        .hasMessageContaining("1601 columns");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg-types",
        "pg-types-other-modes",
        "pg-schemaless",
        "pg-unwrapped",
        "pg-transactions",
        "mysql-basic"
      })
  void aDamagedRecordIsReadOrRefusedButNeverCrashesTheDecoder(String capture) {
    List<JsonNode> junk = new ArrayList<>();
    Records.parse(
            "[null,true,-1,0.5,1e40,9223372036854775807,\"\",\"x\",\"struct\",\"99999999\",[],[[]],[null],{},{\"a\":{}}]")
        .forEach(junk::add);
    List<String> lines = Corpus.of(capture).eventLines();
    Decoder decoder = Records.decoder();
    Random random = new Random(3);
    int refused = 0;
    for (int round = 0; round < 400; round++) {
      JsonNode event = Records.parse(lines.get(random.nextInt(lines.size())));
      damage(
          event.get(round % 8 == 0 ? "key" : "value"),
          junk.get(random.nextInt(junk.size())),
          random);
      try {
        assertThat(
                decoder.decodeAll(
                    Records.of(Records.bytes(event.get("key")), Records.bytes(event.get("value")))))
            .isNotEmpty();
      } catch (BadRecordException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 399);
  }

  private static void damage(JsonNode node, JsonNode junk, Random random) {
    if (node.isEmpty()) {
      return;
    }
    int index = random.nextInt(node.size());
    String name = node.isObject() ? List.copyOf(node.properties()).get(index).getKey() : null;
    JsonNode child = name == null ? node.get(index) : node.get(name);
    if (!child.isEmpty() && random.nextInt(8) > 0) {
      damage(child, junk, random);
    } else if (node instanceof ObjectNode object) {
      object.set(name, junk);
    } else {
      ((ArrayNode) node).set(index, junk);
    }
  }

  private static Map<String, Integer> rowOf(int columns) {
    return IntStream.range(0, columns).boxed().collect(Collectors.toMap(i -> "c" + i, i -> i));
  }
}
