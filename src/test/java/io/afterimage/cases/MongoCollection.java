package io.afterimage.cases;

import static io.afterimage.testkit.TestEvent.envelope;
import static io.afterimage.testkit.TestEvent.row;

import io.afterimage.testkit.TestEvent;
import java.util.Map;

/** Gives a collection's changes, each a second after the last. JSON here uses single quotes. */
final class MongoCollection {
  private final String name;
  private long clock;

  MongoCollection(String name) {
    this.name = name;
  }

  /** The fields follow the id, and are null where the event holds no document. */
  TestEvent change(String op, String id, String fields) {
    return change(op, id, null, fields);
  }

  TestEvent change(String op, String id, String before, String after) {
    clock += 1000;
    Map<String, Object> source = row("connector", "mongodb", "name", "app", "db", "app");
    return envelope(op, document(id, before), document(id, after))
        .topic(name)
        .key(row("id", json(id)))
        .with("/value/source", source)
        .source("collection", name)
        .source("ord", 1)
        .source("ts_ms", clock);
  }

  private static String document(String id, String fields) {
    return fields == null ? null : json("{'_id':" + id + "," + fields + "}");
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }
}
