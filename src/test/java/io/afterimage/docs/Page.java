package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual, or a section of one, read so that tests can try what it says. */
record Page(String text) {
  static Page of(String name) {
    return read(Path.of("docs", name + ".md"));
  }

  static Page read(Path file) {
    try {
      return new Page(Files.readString(file).replace("\r\n", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text between this heading and the next. */
  Page section(String heading) {
    List<String> found = matches("(?ms)^#+ " + Pattern.quote(heading) + "$(.*?)(?:^##+ |\\z)");
    assertThat(found).as("sections named " + heading).hasSize(1);
    return new Page(found.get(0));
  }

  /** The rows of the one table, each as its cells by their headings. */
  List<Map<String, String>> table() {
    List<List<String>> lines =
        matches("(?m)^\\|(.*)\\|$").stream()
            .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList())
            .toList();
    return lines.stream().skip(2).map(cells -> row(lines.get(0), cells)).toList();
  }

  /** The text of each code block in that language. */
  List<String> blocks(String language) {
    return matches("(?s)```" + language + "\\n(.*?)```");
  }

  /** The statements of all SQL blocks, in order. */
  List<String> statements() {
    return blocks("sql").stream()
        .flatMap(block -> Stream.of(block.split(";\n", -1)))
        .filter(statement -> !statement.isBlank())
        .toList();
  }

  /** The words in backticks. */
  List<String> names() {
    return matches("`([^`\\n]+)`");
  }

  /** The first group of each match. */
  List<String> matches(String regex) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static Map<String, String> row(List<String> headings, List<String> cells) {
    Map<String, String> row = new LinkedHashMap<>();
    for (int i = 0; i < headings.size(); i++) {
      row.put(headings.get(i), cells.get(i));
    }
    return row;
  }
}
