package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.decode.Decoder;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class CaptureGapWarningsTest {
  private final List<String> warnings = new ArrayList<>();
  private final CaptureGapWarnings gaps = new CaptureGapWarnings(warnings::add);
  private final Decoder decoder = new Decoder(TestSink.settings("jdbc:sqlite:unused"));

  @Test
  void warnsOnceOfAnArrayWithNoPlaceholderWhereUpdatesHaveNoBeforeImage() {
    see(update(Schema.FLOAT64_SCHEMA, true), update(Schema.STRING_SCHEMA, false));
    assertThat(warnings).isEmpty();

    see(update(Schema.FLOAT64_SCHEMA, false), update(Schema.INT16_SCHEMA, false));
    assertThat(warnings).singleElement().asString().contains("column samples", "IDENTITY FULL");
  }

  @Test
  void warnsOnceOfACascadeThatTheBinlogLeavesOut() {
    String key = "ALTER TABLE b ADD FOREIGN KEY (a) REFERENCES a (id) on delete ";
    see(ddl("mysql", key + "restrict"), ddl("oracle", key + "cascade"));
    assertThat(warnings).isEmpty();

    see(ddl("mariadb", key + "set null"), ddl("mysql", key + "cascade"));
    assertThat(warnings).singleElement().asString().contains("topic shop", "no event");
  }

  @Test
  void warnsOnceOfTablesThatLookLikePartitions() {
    see(insert("orders_2026_01", "v"), insert("orders_2", "other"), insert("items_2026_01", "v"));
    assertThat(warnings).isEmpty();

    see(insert("orders_2026_02", "v"), insert("orders_default", "v"));
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("orders_2026_01 and orders_2026_02", "publish_via_partition_root");
  }

  private void see(SinkRecord... records) {
    Stream.of(records).forEach(record -> decoder.decodeAll(record).forEach(gaps::see));
  }

  private static SinkRecord insert(String table, String column) {
    return create(1, row("id", 1, column, "a")).table(table).toRecord();
  }

  private static SinkRecord ddl(String connector, String ddl) {
    Map<String, Object> value = Map.of("ddl", ddl, "source", Map.of("connector", connector));
    return TestEvent.of("shop", null, value).toRecord();
  }

  private static SinkRecord update(Schema element, boolean withBefore) {
    Schema row =
        SchemaBuilder.struct()
            .optional()
            .field("id", Schema.INT64_SCHEMA)
            .field("samples", SchemaBuilder.array(element).optional().build())
            .build();
    Schema source = SchemaBuilder.struct().field("lsn", Schema.INT64_SCHEMA).build();
    Schema envelope =
        SchemaBuilder.struct()
            .field("before", row)
            .field("after", row)
            .field("source", source)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    Struct image = new Struct(row).put("id", 1L);
    Struct value =
        new Struct(envelope)
            .put("before", withBefore ? image : null)
            .put("after", image)
            .put("source", new Struct(source).put("lsn", 1L))
            .put("op", "u");
    return new SinkRecord("t", 0, null, Map.of("id", 1L), envelope, value, 0);
  }
}
