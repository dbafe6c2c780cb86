package io.afterimage.views.parse;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Puts what databases print of their views, and the parser does not know, into other words of the
 * same meaning. All else stays as it is, with its line and column.
 */
final class Respelling {
  private static final String GAP = "((?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+)";
  private static final String NOT_A_STRING =
      "(?:\"[^\"]*+\")++|(?:`[^`]*+`)++|!?~~\\*?|[\\w$\\P{ASCII}]++|.|\\z";

  private static final Map<String, String> LIKES =
      Map.of("~~", " LIKE ", "!~~", " NOT LIKE ", "~~*", " ILIKE ", "!~~*", " NOT ILIKE ");

  /** What a condition can follow. */
  private static final Pattern BEFORE_CONDITION =
      Pattern.compile("(?i)[(,]|and|or|xor|not|where|on|having|when|then|else|select");

  private final List<String> gaps = new ArrayList<>();
  private final List<String> tokens = new ArrayList<>();
  private final List<String> respelled = new ArrayList<>();

  /**
   * @param backslashes whether a backslash in a string keeps the next quote from ending it
   */
  static String of(String sql, boolean backslashes) {
    return new Respelling(sql, backslashes).run();
  }

  private Respelling(String sql, boolean backslashes) {
    String string = backslashes ? "(?:'(?:[^'\\\\]++|\\\\.)*+')++" : "(?:'[^']*+')++";
    Pattern token = Pattern.compile("(?s)" + GAP + "(" + string + "|" + NOT_A_STRING + ")");
    for (MatchResult match : token.matcher(sql).results().toList()) {
      String text = match.group(2);
      gaps.add(match.group(1));
      tokens.add(text);
      respelled.add(backslashes && text.startsWith("'") ? withDoubledQuotes(text) : text);
    }
  }

  private static String withDoubledQuotes(String string) {
    return Pattern.compile("(?s)\\\\.")
        .matcher(string)
        .replaceAll(escape -> escape.group().endsWith("'") ? "''" : "$0");
  }

  private String run() {
    if (is(0, "create") && is(1, "algorithm")) {
      for (int i = 1; i < tokens.size() && !is(i, "view"); i++) {
        respelled.set(i, " ".repeat(tokens.get(i).length()));
      }
    }
    for (int i = 0; i < tokens.size(); i++) {
      String like = LIKES.get(tokens.get(i));
      if (like != null) {
        respelled.set(i, like);
      } else if (tokens.get(i).equals("MOD")
          && is(i - 1, "(?s).*[`')]|\\d+")
          && !is(i + 1, ",|from")) {
        respelled.set(i, "%");
      } else if (is(i, "charset") && is(is(i - 1, "\\)") ? opening(i - 1) - 1 : i - 1, "char")) {
        respelled.set(i, "CHARACTER SET");
      } else if (is(i, "is") && is(i - 1, "\\)") && is(opening(i - 1) - 1, "in|exists")) {
        parenthesize(opening(i - 1) - 1, i - 1);
      }
    }
    return IntStream.range(0, tokens.size())
        .mapToObj(i -> gaps.get(i) + respelled.get(i))
        .collect(joining());
  }

  /** Makes {@code (a IN (…)) IS FALSE} of {@code a IN (…) IS FALSE}, and likewise for EXISTS. */
  private void parenthesize(int keyword, int end) {
    int start = is(keyword, "in") && is(keyword - 1, "not") ? keyword - 1 : keyword;
    while (start > 0 && !BEFORE_CONDITION.matcher(tokens.get(start - 1)).matches()) {
      start = is(start - 1, "\\)") ? opening(start - 1) : start - 1;
    }
    respelled.set(start, "(" + respelled.get(start));
    respelled.set(end, respelled.get(end) + ")");
  }

  /** The parenthesis that this one closes, or else the first token. */
  private int opening(int closing) {
    int index = closing;
    for (int depth = 1; depth > 0 && index > 0; ) {
      index--;
      depth += tokens.get(index).equals(")") ? 1 : tokens.get(index).equals("(") ? -1 : 0;
    }
    return index;
  }

  private boolean is(int index, String pattern) {
    return index >= 0 && index < tokens.size() && tokens.get(index).matches("(?i)" + pattern);
  }
}
