package io.afterimage.text;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Escapes control characters, so that text can neither steer a terminal nor forge a log line. */
public final class Printable {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
  private static final Pattern CONTROL_IN_A_LINE = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  private Printable() {}

  /** Escapes every control character, line breaks included. */
  public static String line(@Nullable Object text) {
    return escape(CONTROL, String.valueOf(text));
  }

  /**
   * As {@link #line}, except that a message which ends in a semicolon keeps its line breaks. Such a
   * message ends in SQL statements for a person to copy and run.
   */
  public static String message(@Nullable String text) {
    return text != null && text.endsWith(";") ? escape(CONTROL_IN_A_LINE, text) : line(text);
  }

  /**
   * Escapes JSON text without changing its meaning. JSON writers escape only the controls below
   * U+0020.
   */
  public static String json(String json) {
    return CONTROL.matcher(json).replaceAll(c -> "\\\\u%04x".formatted((int) c.group().charAt(0)));
  }

  private static String escape(Pattern controls, String text) {
    return controls
        .matcher(text)
        .replaceAll(
            match ->
                switch (match.group()) {
                  case "\n" -> "\\\\n";
                  case "\r" -> "\\\\r";
                  case "\t" -> "\\\\t";
                  default -> "\\\\x%02x".formatted((int) match.group().charAt(0));
                });
  }
}
