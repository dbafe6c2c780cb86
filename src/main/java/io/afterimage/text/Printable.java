package io.afterimage.text;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells control characters out, so that text can neither steer a terminal nor forge a line. */
public final class Printable {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
  private static final Pattern CONTROL_IN_A_LINE = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  private Printable() {}

  /** As one line. */
  public static String line(@Nullable Object text) {
    return escape(CONTROL, String.valueOf(text));
  }

  /** As one line, unless it ends in statements for a person to run, which keep their lines. */
  public static String message(@Nullable String text) {
    return text != null && text.endsWith(";") ? escape(CONTROL_IN_A_LINE, text) : line(text);
  }

  /** With the same meaning. JSON's writers leave the controls above ASCII as they are. */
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
