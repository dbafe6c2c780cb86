package io.afterimage.decode;

import static io.afterimage.decode.Records.change;
import static io.afterimage.decode.Records.columns;
import static io.afterimage.decode.Records.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.types.Row;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
  private static final String UPDATE =
      "{'op':'u','before':{'a':1,'b':2,'c':3},'after':{'a':1,'b':2,'c':4},'source':{'lsn':5}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'a':1,'b':2} |                                                        | {a=1, b=2}
      {'a':1,'b':2} | primary.key.fields=b                                   | {b=2}
      {'a':1}       | primary.key.fields=b                                   | {b=2}
      {'a':1}       | primary.key.fields=of_another_table                    | {a=1}
      {'k':9}       |                                                        | {k=9}
                    |                                                        | {}
                    | primary.key.fields=b,a                                 | {b=2, a=1}
      'junk'        | primary.key.fields=a                                   | {a=1}
      7             | pk.mode=record_key pk.fields=k                         | {k=7}
      {'a':1}       | primary.key.mode=none                                  | {}
      {'a':1}       | primary.key.mode=record_value primary.key.fields=b     | {b=2}
      {'a':1}       | primary.key.mode=record_header                         | {h=8}
      {'a':1}       | primary.key.mode=kafka | {__connect_topic=shop.public.t, __connect_partition=2, __connect_offset=40}
      {'a':1}       | pk.mode=kafka pk.fields=t,p,o                          | {t=shop.public.t, p=2, o=40}
      """)
  void theKeyFollowsTheModeAndTheFields(String key, String settings, String expected) {
    Change change =
        change(
            json(key, UPDATE, "h=8", "__debezium.context.taskId=0"),
            settings == null ? new String[0] : settings.split(" "));
    Map<String, Object> values = new LinkedHashMap<>();
    change.schema().key().forEach(name -> values.put(name, change.key().get(values.size())));
    assertThat(values).hasToString(expected);
    assertThat(Records.named(change, change.after()))
        .containsAllEntriesOf(values)
        .containsEntry("c", 4L);
  }

  @Test
  void anUpdateOfAKeyInTheRowIsADeleteAndACreate() {
    assertThat(Records.decoder("primary.key.fields=c").decodeAll(json(null, UPDATE)))
        .map(Change.class::cast)
        .allMatch(change -> change.hints().contains(Hint.KEY_CHANGE))
        .map(
            change ->
                change.op() + " " + change.key() + " " + change.before() + " " + change.after())
        .containsExactly("DELETE [3] [3, 1, 2] null", "CREATE [4] null [4, 1, 2]");
  }

  @Test
  void fieldListsNeverDropTheKey() {
    assertThat(columns(change(json("{'a':1}", UPDATE), "field.include.list=c,other:b")))
        .containsExactly("a", "c");
    assertThat(columns(change(json("{'a':1}", UPDATE), "field.exclude.list=a,shop.public.t:c")))
        .containsExactly("a", "b");
  }

  @Test
  void aKeyWithoutASchemaIsTypedByTheRowsEvenInATombstone() {
    Decoder decoder = Records.decoder();
    String row =
        "{'schema':{'type':'struct','fields':[{'field':'day','type':'int32','name':'io.debezium.time.Date'}]},'payload':{'day':0}}";
    assertThat(((Change) Records.only(decoder, json("{'day':0}", row))).key())
        .isEqualTo(Row.of(LocalDate.EPOCH));
    assertThat(((Change) Records.only(decoder, json("{'day':0}", null))).key())
        .isEqualTo(Row.of(LocalDate.EPOCH));
  }

  @Test
  void aTextKeyDeletesTheRowThatHoldsItAsANumber() {
    assertThat(change(Records.of("17", "{\"id\":17}"), "primary.key.fields=id").key())
        .isEqualTo(Row.of(17L));
    assertThat(change(Records.of("17", null), "primary.key.fields=id").key())
        .isEqualTo(Row.of(17L));
    assertThat(change(Records.of("007", null), "primary.key.fields=id").key())
        .isEqualTo(Row.of("007"));
  }
}
