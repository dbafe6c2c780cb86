package io.afterimage.schema.naming;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.sql.Ddl;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;

/** Hands out names that the database takes and that differ from all handed out before. */
public final class Namespace {
  private final Ddl ddl;
  private final Predicate<String> takenElsewhere;
  private final Set<String> taken = new HashSet<>();

  Namespace(Ddl ddl, Collection<String> reserved) {
    this(ddl, name -> false);
    reserved.forEach(this::reserve);
  }

  Namespace(Ddl ddl, Predicate<String> takenElsewhere) {
    this.ddl = ddl;
    this.takenElsewhere = takenElsewhere;
  }

  void reserve(String name) {
    taken.add(comparable(ddl, name));
  }

  boolean isTaken(String name) {
    return taken.contains(comparable(ddl, name)) || takenElsewhere.test(name);
  }

  /**
   * A name for something that other sinks make too: a long one is shortened, as PostgreSQL does.
   */
  String claim(String wanted) {
    return claim(number -> shortened(ddl, wanted, stem -> stem + number));
  }

  /**
   * A name made by a format. A long stem is shortened and gets its hash, so that the format
   * survives, as in {@code a_very_long_na_1c291ca3_changelog}. A name that is taken gets {@code
   * _2}, {@code _3} and so on.
   */
  String claim(String stem, UnaryOperator<String> format) {
    return claim(number -> formatted(ddl, stem, shorter -> format.apply(shorter) + number));
  }

  private String claim(UnaryOperator<String> numbered) {
    String name = numbered.apply("");
    for (int number = 2; isTaken(name); number++) {
      name = numbered.apply("_" + number);
    }
    reserve(name);
    return name;
  }

  /** The formatted name, or what stands for it where the database would not take it. */
  public static String formatted(Ddl ddl, String stem, UnaryOperator<String> format) {
    String plain = format.apply(stem);
    return ddl.fits(plain)
        ? plain
        : shortened(ddl, stem, shorter -> format.apply(shorter + hash(stem)));
  }

  static String shortened(Ddl ddl, String stem, UnaryOperator<String> format) {
    if (ddl.fits(format.apply(stem))) {
      return format.apply(stem);
    }
    StringBuilder shorter = new StringBuilder();
    stem.codePoints()
        .mapToObj(Character::toString)
        .map(character -> ddl.fits("_" + character + "_") ? character : "_")
        .limit(256)
        .forEach(shorter::append);
    while (!shorter.isEmpty() && !ddl.fits(format.apply(shorter.toString()))) {
      shorter.setLength(shorter.offsetByCodePoints(shorter.length(), -1));
    }
    String name = format.apply(shorter.isEmpty() ? "_" : shorter.toString());
    // A format can be too long by itself.
    return ddl.fits(name) ? name : shortened(ddl, name, start -> start + hash(name));
  }

  private static String hash(String name) {
    CRC32 crc = new CRC32();
    crc.update(name.getBytes(UTF_8));
    return "_" + HexFormat.of().toHexDigits((int) crc.getValue());
  }

  static String comparable(Ddl ddl, String name) {
    return ddl.caseSensitive() ? name : name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }
}
