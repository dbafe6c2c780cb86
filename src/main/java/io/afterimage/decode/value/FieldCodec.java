package io.afterimage.decode.value;

import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.time.DateTimeException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, with the way from a field's value to a value of that type.
 *
 * @param reader takes both Connect's form of a value and its JSON form, and throws an unchecked
 *     exception for others
 * @param outsideDay finds a time that is negative or longer than a day in a field's value; null if
 *     the type holds no time of day
 */
public record FieldCodec(
    Type type, Function<Object, @Nullable Object> reader, @Nullable Predicate<Object> outsideDay) {

  static FieldCodec of(Type type, Function<Object, @Nullable Object> reader) {
    return new FieldCodec(type, reader, null);
  }

  static FieldCodec of(Kind kind, Function<Object, @Nullable Object> reader) {
    return of(Type.of(kind), reader);
  }

  static FieldCodec of(Kind kind, int precision, Function<Object, @Nullable Object> reader) {
    return of(Type.of(kind, precision), reader);
  }

  public @Nullable Object read(@Nullable Object value) {
    return value == null ? null : reader.apply(value);
  }

  public boolean holdsTimeOfDay() {
    return outsideDay != null;
  }

  /** Whether the value is no time of day after all, and needs the codec for elapsed times. */
  public boolean isOutsideDay(@Nullable Object value) {
    try {
      return outsideDay != null && value != null && outsideDay.test(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException malformed) {
      // Reading the value reports this, with the name of its field.
      return false;
    }
  }
}
