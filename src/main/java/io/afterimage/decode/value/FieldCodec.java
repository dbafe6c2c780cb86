package io.afterimage.decode.value;

import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, with the way from a field's value to a value of that type.
 *
 * @param reader takes both Connect's form of a value and its JSON form, and throws an unchecked
 *     exception for others
 */
public record FieldCodec(Type type, Function<Object, @Nullable Object> reader) {

  static FieldCodec of(Kind kind, Function<Object, @Nullable Object> reader) {
    return new FieldCodec(Type.of(kind), reader);
  }

  static FieldCodec of(Kind kind, int precision, Function<Object, @Nullable Object> reader) {
    return new FieldCodec(Type.of(kind, precision), reader);
  }

  public @Nullable Object read(@Nullable Object value) {
    return value == null ? null : reader.apply(value);
  }
}
