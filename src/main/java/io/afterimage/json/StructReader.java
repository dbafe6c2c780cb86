package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;

/**
 * Reads a struct. JsonConverter writes the fields in the schema's order, so each name is compared
 * as bytes with the one that is due, and only a payload in another order pays for look-ups.
 */
final class StructReader implements ValueReader {
  private static final Set<String> ENVELOPE = Set.of("before", "after", "op", "source");

  private final Schema schema;
  private final SerializedString[] names;
  private final TypedReader[] readers;

  /**
   * The fields without their names. For a named field, {@code Struct.put} builds the text of an
   * error on every call, and the readers have already ruled those errors out.
   */
  private final Field[] unnamedFields;

  StructReader(Schema schema, boolean nullIsDefault) {
    int count = schema.fields().size();
    this.schema = schema;
    this.names = new SerializedString[count];
    this.readers = new TypedReader[count];
    this.unnamedFields = new Field[count];
    for (Field field : schema.fields()) {
      int index = field.index();
      names[index] = new SerializedString(field.name());
      readers[index] = new TypedReader(field.schema(), nullIsDefault);
      unnamedFields[index] = new Field(null, index, field.schema());
    }
  }

  @Override
  public Struct read(JsonParser parser) throws IOException {
    TypedReader.require(JsonToken.START_OBJECT, "an object", parser);
    var struct = new Struct(schema);
    for (int index = 0; index < names.length; index++) {
      if (!parser.nextFieldName(names[index])) {
        return readInAnyOrder(parser, struct, index);
      }
      parser.nextToken();
      Object value = readers[index].read(parser);
      if (value != null) {
        struct.put(unnamedFields[index], value);
      }
    }
    return parser.nextToken() == JsonToken.END_OBJECT
        ? struct
        : readInAnyOrder(parser, struct, names.length);
  }

  private Struct readInAnyOrder(JsonParser parser, Struct struct, int alreadyRead)
      throws IOException {
    boolean[] seen = new boolean[names.length];
    for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
      Field field = schema.field(parser.currentName());
      if (field == null && isPartOfEnvelope(parser)) {
        throw new PartialSchema();
      }
      parser.nextToken();
      if (field == null) {
        parser.skipChildren();
      } else {
        seen[field.index()] = true;
        struct.put(field, readers[field.index()].read(parser));
      }
    }
    for (int index = alreadyRead; index < names.length; index++) {
      if (!seen[index]) {
        struct.put(unnamedFields[index], readers[index].absent(parser, names[index].getValue()));
      }
    }
    return struct;
  }

  private boolean isPartOfEnvelope(JsonParser parser) throws IOException {
    return ENVELOPE.contains(parser.currentName())
        && parser.getParsingContext().getParent().inRoot()
        && (schema.fields().isEmpty()
            || schema.fields().stream().map(Field::name).anyMatch(ENVELOPE::contains));
  }

  /** The schema lists only a part of a change event's envelope, so a struct would lose the rest. */
  static final class PartialSchema extends DataException {
    private static final long serialVersionUID = 1;

    PartialSchema() {
      super("The payload has before, after, op or source, which the schema lacks");
    }
  }
}
