package io.afterimage.types;

import static io.afterimage.types.Type.ANY;
import static java.util.Objects.requireNonNull;

import io.afterimage.util.StableName;
import java.util.Optional;

/**
 * Says which types hold the values of which others, and gives each type its stored name. {@link
 * Conversion#widen} converts the values.
 */
public final class Types {
  private Types() {}

  /**
   * The narrowest type that holds the values of both exactly. Empty where the only way there is a
   * guess: the zone of a timestamp, the encoding of bytes, the unit of a number that became a date.
   */
  public static Optional<Type> widen(Type a, Type b) {
    if (a.equals(b)) {
      return Optional.of(a);
    }
    if (a.kind() == b.kind()) {
      return withinKind(a, b);
    }
    return a.kind().compareTo(b.kind()) < 0 ? acrossKinds(a, b) : acrossKinds(b, a);
  }

  /** Whether the first type holds every value of the second as it is. */
  public static boolean holds(Type wide, Type narrow) {
    return widen(wide, narrow).filter(wide::equals).isPresent();
  }

  /** The type's name in messages and in the catalog, such as {@code decimal(10,2)[]}. */
  public static String name(Type type) {
    if (type.kind() == Kind.ARRAY) {
      return name(requireNonNull(type.element())) + "[]";
    }
    String kind = type.kind().label();
    String precision = type.precision() == ANY ? "*" : Integer.toString(type.precision());
    if (type.scale() != ANY) {
      return kind + "(" + precision + "," + type.scale() + ")";
    }
    return type.precision() == ANY ? kind : kind + "(" + precision + ")";
  }

  /** The type of that {@link #name}. */
  public static Type parse(String name) {
    if (name.endsWith("[]")) {
      return Type.arrayOf(parse(name.substring(0, name.length() - 2)));
    }
    String[] parts = name.split("[(,)]", -1);
    Kind kind = StableName.parse(Kind.class, parts[0]);
    return new Type(kind, bound(parts, 1), bound(parts, 2), null);
  }

  private static int bound(String[] parts, int index) {
    boolean given = index < parts.length - 1 && !parts[index].equals("*");
    return given ? Integer.parseInt(parts[index]) : ANY;
  }

  private static Optional<Type> withinKind(Type a, Type b) {
    return switch (a.kind()) {
      case ARRAY ->
          widen(requireNonNull(a.element()), requireNonNull(b.element())).map(Type::arrayOf);
      case DECIMAL -> Optional.of(decimalOfBoth(a, b));
      default -> Optional.of(Type.of(a.kind(), larger(a.precision(), b.precision())));
    };
  }

  /** The kinds differ, and that of {@code low} is declared first. */
  private static Optional<Type> acrossKinds(Type low, Type high) {
    Kind from = low.kind();
    Kind to = high.kind();
    if (from == Kind.UNKNOWN) {
      return Optional.of(high);
    }
    if (from == Kind.BYTES || to == Kind.BYTES) {
      return Optional.empty();
    }
    if (from == Kind.TEXT || to == Kind.TEXT) {
      return Optional.of(Type.of(Kind.TEXT));
    }
    if (to.isNumeric()) {
      return Optional.of(numberOfBoth(low, high));
    }
    if (from == Kind.JSON && to == Kind.ARRAY) {
      return Optional.of(low);
    }
    if (to == Kind.INTERVAL && from.isDuration()) {
      return Optional.of(Type.of(Kind.INTERVAL));
    }
    if (from == Kind.TIME && to == Kind.ELAPSED) {
      return Optional.of(Type.of(to, larger(low.precision(), high.precision())));
    }
    boolean highHoldsLow =
        (to == Kind.JSON && from.isNumeric())
            || (to == Kind.BITS && from == Kind.BOOLEAN)
            || (to == Kind.TIMESTAMP && from == Kind.DATE);
    return highHoldsLow ? Optional.of(high) : Optional.empty();
  }

  /** A float32 holds integers of up to 24 bits, and a float64 those of up to 53. */
  private static Type numberOfBoth(Type low, Type high) {
    Kind from = low.kind();
    return switch (high.kind()) {
      case DECIMAL -> decimalOfBoth(asDecimal(from), high);
      case FLOAT32, FLOAT64 -> {
        if (from == Kind.INT64) {
          yield Type.of(Kind.DECIMAL);
        }
        yield from == Kind.INT32 ? Type.of(Kind.FLOAT64) : high;
      }
      default -> high;
    };
  }

  private static Type asDecimal(Kind number) {
    return switch (number) {
      case BOOLEAN -> Type.decimal(1, 0);
      case INT8 -> Type.decimal(3, 0);
      case INT16 -> Type.decimal(5, 0);
      case INT32 -> Type.decimal(10, 0);
      case INT64 -> Type.decimal(19, 0);
      default -> Type.of(Kind.DECIMAL);
    };
  }

  /** Keeps the most digits on each side of the point: (10,2) and (6,4) give (12,4). */
  private static Type decimalOfBoth(Type a, Type b) {
    int scale = larger(a.scale(), b.scale());
    if (scale == ANY || a.precision() == ANY || b.precision() == ANY) {
      return Type.decimal(ANY, scale);
    }
    int wholeDigits = Math.max(a.precision() - a.scale(), b.precision() - b.scale());
    return Type.decimal(wholeDigits + scale, scale);
  }

  private static int larger(int a, int b) {
    return a == ANY || b == ANY ? ANY : Math.max(a, b);
  }
}
