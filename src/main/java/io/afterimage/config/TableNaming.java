package io.afterimage.config;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a topic, and perhaps fields of the source block, into the name of a state table. */
public final class TableNaming {
  static final Pattern VARIABLE = Pattern.compile("\\$\\{(?:topic|source\\.([^}]+))}");
  static final String PASSTHROUGH = "PassthroughCollectionNamingStrategy";

  private final String format;
  private final boolean keepDots;
  private final List<String> sourceFields;

  TableNaming(String format, boolean keepDots) {
    this.format = format;
    this.keepDots = keepDots;
    this.sourceFields =
        VARIABLE
            .matcher(format)
            .results()
            .filter(variable -> variable.group(1) != null)
            .map(variable -> variable.group(1))
            .distinct()
            .toList();
  }

  /** The fields of the source block that the name needs. */
  public List<String> sourceFields() {
    return sourceFields;
  }

  /** The name, given a value for each of {@link #sourceFields}. */
  public String name(String topic, List<String> sourceValues) {
    return VARIABLE
        .matcher(format)
        .replaceAll(
            variable -> {
              String field = variable.group(1);
              if (field != null) {
                return Matcher.quoteReplacement(sourceValues.get(sourceFields.indexOf(field)));
              }
              return Matcher.quoteReplacement(keepDots ? topic : topic.replace('.', '_'));
            });
  }
}
