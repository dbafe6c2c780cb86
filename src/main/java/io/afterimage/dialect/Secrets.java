package io.afterimage.dialect;

import io.afterimage.sql.ConnectionOptions;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Takes passwords out of text that is about to be shown. */
public final class Secrets {
  private static final String HIDDEN = "[hidden]";
  private static final Pattern PARAMETER =
      Pattern.compile("(?i)((?:password|pwd|[?&;(,][\\w.]*(?:secret|token|key))\\d?=)([^&\\s]+)");
  private static final Pattern USER_INFO = Pattern.compile("(//[^/:@\\s]*:)([^?\\s]+)(?=@)");

  private Secrets() {}

  /** Hides the secrets of any URL in the text, and the value of any {@code password=}. */
  public static String redact(String text) {
    String withoutParameters = PARAMETER.matcher(text).replaceAll("$1" + HIDDEN);
    return USER_INFO.matcher(withoutParameters).replaceAll("$1" + HIDDEN);
  }

  /** Also hides this connection's secrets where they stand alone. */
  public static String redact(String text, ConnectionOptions options) {
    List<String> secrets = new ArrayList<>();
    if (options.password() != null) {
      secrets.add(options.password());
    }
    for (Pattern pattern : List.of(PARAMETER, USER_INFO)) {
      pattern
          .matcher(options.url())
          .results()
          .map(match -> match.group(2))
          .forEach(secret -> secrets.addAll(List.of(secret, decoded(secret))));
    }
    secrets.removeIf(String::isEmpty);
    secrets.sort(Comparator.comparing(String::length).reversed());
    String redacted = text;
    for (String secret : secrets) {
      redacted = redacted.replace(secret, HIDDEN);
    }
    return redact(redacted);
  }

  /** The first line of an error's message, with no password in it. */
  public static String firstLine(SQLException error) {
    return redact(
        Objects.requireNonNullElse(error.getMessage(), error.getClass().getSimpleName())
            .lines()
            .findFirst()
            .orElse(""));
  }

  private static String decoded(String secret) {
    try {
      return URLDecoder.decode(secret, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      return secret;
    }
  }
}
