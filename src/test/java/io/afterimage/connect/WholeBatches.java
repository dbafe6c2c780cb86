package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.decode.Decoder;
import io.afterimage.schema.Catalogs;
import io.afterimage.sql.Session;
import io.afterimage.store.Store;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;

/** A store with no pipeline before it, so that nothing cuts a batch short or tries it again. */
final class WholeBatches implements AutoCloseable {
  private final Session session;
  private final Decoder decoder;
  private final Store store;
  private long offset;

  /** Settings are given as {@code name=value}. */
  WholeBatches(TestDatabase database, RetryingWriter.Opener opener, String... given)
      throws SQLException {
    Map<String, String> properties = new HashMap<>(Map.of("connection.url", database.url()));
    Stream.of(given)
        .map(each -> each.split("=", 2))
        .forEach(each -> properties.put(each[0], each[1]));
    Settings settings = new Settings(properties);
    session = opener.open(settings.connection());
    decoder = new Decoder(settings);
    store =
        Store.open(
            session,
            Catalogs.open(session, settings.schemaOptions()),
            settings.writeOptions(),
            StateWriteListener.NONE);
  }

  void write(Stream<TestEvent> events) throws SQLException {
    List<SinkRecord> records = new ArrayList<>();
    events.forEachOrdered(event -> records.add(event.toRecord(offset++)));
    write(records);
  }

  void write(List<SinkRecord> records) throws SQLException {
    store.write(records.stream().flatMap(record -> decoder.decodeAll(record).stream()).toList());
  }

  @Override
  public void close() {
    session.close();
  }
}
