package io.afterimage.cases;

import static io.afterimage.testkit.TestEvent.envelope;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.Map;

/** Table {@code t} of database {@code db}, whose one column is {@code v}. */
final class OneColumn {
  private OneColumn() {}

  /** A sink that names its tables as the source does. */
  static TestSink sink(Engine engine, String... settings) {
    return TestSink.on(engine, "collection.name.format=${source.table}").set(settings);
  }

  /** A change with these values of {@code v}, and no key and no position yet. */
  static TestEvent change(String op, Object before, Object after) {
    return envelope(op, image(before), image(after)).source("db", "db").topic("shop.db.t");
  }

  private static Map<String, Object> image(Object value) {
    return value == null ? null : Map.of("v", value);
  }

  /** Connect's schema of a decimal. */
  static Map<String, Object> decimal(int scale) {
    return Map.of(
        "type", "bytes",
        "name", "org.apache.kafka.connect.data.Decimal",
        "parameters", Map.of("scale", "" + scale, "connect.decimal.precision", "" + (8 + scale)));
  }
}
