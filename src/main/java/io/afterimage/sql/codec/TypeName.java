package io.afterimage.sql.codec;

import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A SQL type's name, taken apart.
 *
 * @param base in lower case, with neither arguments nor collation
 * @param first the first numeric argument, or {@link Type#ANY}
 */
public record TypeName(String base, int first, int second) {
  private static final Pattern ARGUMENTS =
      Pattern.compile("\\s*\\(\\s*(\\d{1,9})\\s*(?:,\\s*(-?\\d{1,9})\\s*)?\\)");
  private static final Pattern COLLATION = Pattern.compile(" COLLATE \\S+$");

  public static TypeName of(String sqlType) {
    Matcher arguments = ARGUMENTS.matcher(sqlType);
    boolean given = arguments.find();
    return new TypeName(
        bare(sqlType).toLowerCase(Locale.ROOT),
        given ? Integer.parseInt(arguments.group(1)) : Type.ANY,
        given && arguments.group(2) != null ? Integer.parseInt(arguments.group(2)) : Type.ANY);
  }

  /** The type without its bounds, so that a cast to it neither rounds nor cuts. */
  public static String bare(String sqlType) {
    return ARGUMENTS.matcher(uncollated(sqlType)).replaceAll("").strip();
  }

  public static String uncollated(String sqlType) {
    return COLLATION.matcher(sqlType).replaceAll("");
  }

  /** A type of that kind whose precision is the argument, if there is one. */
  public Type sized(Kind kind, int otherwise) {
    return Type.of(kind, first == Type.ANY ? otherwise : first);
  }

  public Type decimal() {
    return Type.decimal(first, first != Type.ANY && second == Type.ANY ? 0 : second);
  }
}
