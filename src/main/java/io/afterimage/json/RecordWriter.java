package io.afterimage.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Writes Connect data as the same bytes that JsonConverter writes. */
public final class RecordWriter {
  private final JsonOptions options;
  private final JsonGenerator out;

  private RecordWriter(JsonOptions options, JsonGenerator out) {
    this.options = options;
    this.out = out;
  }

  public static byte[] write(JsonOptions options, @Nullable Schema schema, @Nullable Object value) {
    var bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = Json.FACTORY.createGenerator(bytes)) {
      new RecordWriter(options, out).record(schema, value);
    } catch (IOException e) {
      throw new DataException("Cannot write the record as JSON: " + e.getMessage(), e);
    } catch (ClassCastException e) {
      throw new DataException("A value is not of its schema's type: " + e.getMessage(), e);
    }
    return bytes.toByteArray();
  }

  private void record(@Nullable Schema schema, @Nullable Object value) throws IOException {
    if (options.schemasDisabled()) {
      value(schema, value);
      return;
    }
    out.writeStartObject();
    out.writeFieldName("schema");
    if (schema == null) {
      out.writeNull();
    } else {
      schema(schema, null);
    }
    out.writeFieldName("payload");
    value(schema, value);
    out.writeEndObject();
  }

  private void schema(Schema schema, @Nullable String fieldName) throws IOException {
    out.writeStartObject();
    type(schema);
    out.writeBooleanField("optional", schema.isOptional());
    member("name", null, schema.name());
    member("version", null, schema.version());
    member("doc", null, schema.doc());
    member("parameters", null, schema.parameters());
    member("default", schema, schema.defaultValue());
    member("field", null, fieldName);
    out.writeEndObject();
  }

  private void type(Schema schema) throws IOException {
    out.writeStringField(
        "type",
        switch (schema.type()) {
          case FLOAT32 -> "float";
          case FLOAT64 -> "double";
          default -> schema.type().getName();
        });
    switch (schema.type()) {
      case ARRAY -> {
        out.writeFieldName("items");
        schema(schema.valueSchema(), null);
      }
      case MAP -> {
        out.writeFieldName("keys");
        schema(schema.keySchema(), null);
        out.writeFieldName("values");
        schema(schema.valueSchema(), null);
      }
      case STRUCT -> {
        out.writeArrayFieldStart("fields");
        for (Field field : schema.fields()) {
          schema(field.schema(), field.name());
        }
        out.writeEndArray();
      }
      default -> {}
    }
  }

  private void member(String name, @Nullable Schema schema, @Nullable Object value)
      throws IOException {
    if (value != null) {
      out.writeFieldName(name);
      value(schema, value);
    }
  }

  private void value(@Nullable Schema schema, @Nullable Object value) throws IOException {
    if (value == null) {
      absent(schema);
    } else if (schema == null) {
      schemaless(value);
    } else {
      switch (schema.name() == null ? "" : schema.name()) {
        case Decimal.LOGICAL_NAME -> decimal(schema, (BigDecimal) value);
        case Date.LOGICAL_NAME -> out.writeNumber(Date.fromLogical(schema, (java.util.Date) value));
        case Time.LOGICAL_NAME -> out.writeNumber(Time.fromLogical(schema, (java.util.Date) value));
        case Timestamp.LOGICAL_NAME ->
            out.writeNumber(Timestamp.fromLogical(schema, (java.util.Date) value));
        default -> physical(schema.type(), schema, value);
      }
    }
  }

  private void absent(@Nullable Schema schema) throws IOException {
    if (schema != null && options.nullIsDefault() && schema.defaultValue() != null) {
      value(schema, schema.defaultValue());
    } else if (schema == null || schema.isOptional()) {
      out.writeNull();
    } else {
      throw new DataException("A value is null, but its schema requires one");
    }
  }

  private void schemaless(Object value) throws IOException {
    if (value instanceof BigDecimal number) {
      out.writeNumber(number);
    } else if (value instanceof Map<?, ?> map) {
      map(null, map);
    } else if (value instanceof Collection<?> elements) {
      array(null, elements);
    } else if (value instanceof ByteBuffer buffer) {
      out.writeBinary(bytes(buffer));
    } else {
      Schema.Type type = ConnectSchema.schemaType(value.getClass());
      if (type == null) {
        throw new DataException("Connect has no type for " + value.getClass());
      }
      physical(type, null, value);
    }
  }

  private void physical(Schema.Type type, @Nullable Schema schema, Object value)
      throws IOException {
    switch (type) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT8 -> out.writeNumber((Byte) value);
      case INT16 -> out.writeNumber((Short) value);
      case INT32 -> out.writeNumber((Integer) value);
      case INT64 -> out.writeNumber((Long) value);
      case FLOAT32 -> out.writeNumber((Float) value);
      case FLOAT64 -> out.writeNumber((Double) value);
      case STRING -> out.writeString(((CharSequence) value).toString());
      case BYTES ->
          out.writeBinary(value instanceof ByteBuffer buffer ? bytes(buffer) : (byte[]) value);
      case ARRAY -> array(schema == null ? null : schema.valueSchema(), (Collection<?>) value);
      case MAP -> map(schema, (Map<?, ?>) value);
      case STRUCT -> struct(schema, (Struct) value);
    }
  }

  private void decimal(Schema schema, BigDecimal value) throws IOException {
    if (options.numericDecimals()) {
      out.writeNumber(value);
    } else {
      out.writeBinary(Decimal.fromLogical(schema, value));
    }
  }

  private void array(@Nullable Schema elementSchema, Collection<?> elements) throws IOException {
    out.writeStartArray();
    for (Object element : elements) {
      value(elementSchema, element);
    }
    out.writeEndArray();
  }

  private void map(@Nullable Schema schema, Map<?, ?> map) throws IOException {
    Schema keys = schema == null ? null : schema.keySchema();
    Schema values = schema == null ? null : schema.valueSchema();
    if (keys == null
        ? map.keySet().stream().allMatch(String.class::isInstance)
        : keys.type() == Schema.Type.STRING) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(String.valueOf(entry.getKey()));
        value(values, entry.getValue());
      }
      out.writeEndObject();
      return;
    }
    out.writeStartArray();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      out.writeStartArray();
      value(keys, entry.getKey());
      value(values, entry.getValue());
      out.writeEndArray();
    }
    out.writeEndArray();
  }

  private void struct(@Nullable Schema schema, Struct struct) throws IOException {
    out.writeStartObject();
    for (Field field : (schema == null ? struct.schema() : schema).fields()) {
      out.writeFieldName(field.name());
      value(field.schema(), struct.getWithoutDefault(field.name()));
    }
    out.writeEndObject();
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }
}
