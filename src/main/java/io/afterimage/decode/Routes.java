package io.afterimage.decode;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.SourceStream;
import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.position.PositionFormat;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.util.LruCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Finds each change's route, and spells its names only once. */
public final class Routes {
  private static final Set<String> UNQUALIFIED_BY_DATABASE = Set.of("", "postgresql", "db2");

  private final DecodeOptions options;
  private final LruCache<Sender, Route> routes = new LruCache<>(4 * RecordLimits.CACHED);

  Routes(DecodeOptions options) {
    this.options = options;
  }

  /** All that a route depends on. What the source block leaves out is empty. */
  private record Sender(
      String topic,
      String originalTopic,
      int partition,
      Form form,
      PositionFormat scheme,
      String connector,
      String server,
      String database,
      String schema,
      String table,
      List<String> nameValues) {}

  /** Null where the record lacks a field that the table's name needs. */
  @Nullable Route of(RawChange raw, PositionFormat format, SinkRecord record) {
    Object source = raw.source();
    List<String> nameValues = nameValues(raw, record.originalTopic());
    if (nameValues == null) {
      return null;
    }
    Sender sender =
        new Sender(
            record.topic(),
            record.originalTopic(),
            format == PositionFormat.OFFSET ? SinkRecords.partition(record) : 0,
            raw.form(),
            format,
            field(source, "connector"),
            field(source, "name"),
            field(source, "db"),
            field(source, "schema"),
            field(source, raw.form() == Form.DOCUMENT ? "collection" : "table"),
            nameValues);
    return routes.get(sender, this::route);
  }

  private @Nullable List<String> nameValues(RawChange raw, String topic) {
    List<String> fields = options.naming().sourceFields();
    if (fields.isEmpty()) {
      return List.of();
    }
    List<String> values = new ArrayList<>(fields.size());
    for (String field : fields) {
      String value = Fields.text(raw.source(), field);
      if (value == null && raw.form().isFlat()) {
        value = partOfTopic(topic, field);
      }
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return values;
  }

  /** Debezium's topics end in the schema and the table, which is all that a tombstone tells. */
  private static @Nullable String partOfTopic(String topic, String field) {
    int last = topic.lastIndexOf('.');
    int previous = topic.lastIndexOf('.', last - 1);
    return switch (field) {
      case "table" -> topic.substring(last + 1);
      case "schema" -> previous < 0 ? null : topic.substring(previous + 1, last);
      default -> null;
    };
  }

  private Route route(Sender sender) {
    String sourceTable =
        sender.form().isFlat() || sender.table().isEmpty()
            ? sender.originalTopic()
            : dotted(sender.database(), sender.schema(), sender.table());
    return new Route(
        options.naming().name(sender.topic(), sender.nameValues()),
        new SourceStream(log(sender), sourceTable, sender.form() == Form.BARE_ROW),
        collection(sender),
        keyFields(options, sender.topic(), sender.table()));
  }

  private static String log(Sender sender) {
    if (sender.scheme() == PositionFormat.OFFSET) {
      return SourceStream.partitionLog(sender.originalTopic(), sender.partition());
    }
    String scheme = sender.scheme().label();
    return sender.form().isFlat() || sender.form() == Form.DMS
        ? scheme + ":" + sender.originalTopic()
        : scheme + ":" + sender.server() + ":" + sender.database();
  }

  private static String collection(Sender sender) {
    if (sender.form().isFlat()
        && (sender.table().isEmpty()
            || sender.database().isEmpty()
            || sender.connector().isEmpty())) {
      // Debezium names a topic by the server and then the collection.
      return sender.originalTopic().substring(sender.originalTopic().indexOf('.') + 1);
    }
    boolean withDatabase =
        sender.schema().isEmpty() || !UNQUALIFIED_BY_DATABASE.contains(sender.connector());
    return dotted(withDatabase ? sender.database() : "", sender.schema(), sender.table());
  }

  /** Entries for this topic or source table, as {@code orders:id}, go before those for all. */
  public static List<String> keyFields(DecodeOptions options, String topic, String table) {
    List<String> own = new ArrayList<>();
    List<String> general = new ArrayList<>();
    for (String entry : options.keyFields()) {
      int colon = entry.indexOf(':');
      if (colon < 0) {
        general.add(entry);
      } else if (List.of(topic, table).contains(entry.substring(0, colon))) {
        own.add(entry.substring(colon + 1));
      }
    }
    return List.copyOf(own.isEmpty() ? general : own);
  }

  private static String field(Object source, String name) {
    return requireNonNullElse(Fields.text(source, name), "");
  }

  private static String dotted(String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining("."));
  }
}
