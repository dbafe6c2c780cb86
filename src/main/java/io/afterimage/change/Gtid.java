package io.afterimage.change;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A global transaction id of MySQL ({@code uuid:number}) or MariaDB ({@code domain-server-number}).
 *
 * @param counter what counts the numbers: MySQL's server or MariaDB's domain
 */
public record Gtid(String counter, long number) {
  private static final Pattern MYSQL = Pattern.compile("([0-9a-fA-F-]{36}(?::\\w+)?):(\\d{1,18})");
  private static final Pattern MARIADB = Pattern.compile("(\\d+)-\\d+-(\\d{1,18})");

  public static @Nullable Gtid parse(@Nullable String text) {
    if (text == null) {
      return null;
    }
    Matcher matcher = (text.indexOf(':') < 0 ? MARIADB : MYSQL).matcher(text);
    return matcher.matches() ? new Gtid(matcher.group(1), Long.parseLong(matcher.group(2))) : null;
  }
}
