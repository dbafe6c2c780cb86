package io.afterimage.dialect;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the product's source outside the databases' folders, which must suit any database. */
class SharedCodeTest {
  private static final Path ROOT = Path.of("src/main/java/io/afterimage");
  private static final String LITERAL =
      "\"\"\"[\\s\\S]*?\"\"\"|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:\\\\.|[^'\\\\])'";
  private static final Pattern LITERAL_OR_COMMENT =
      Pattern.compile("(" + LITERAL + ")|//.*|/\\*[\\s\\S]*?\\*/");

  /** These name the databases that changes come from, and the demo is meant to run on one. */
  private static final String OF_SOURCES = "(decode|change|demo)/.*";

  /** These read what users wrote: the settings of other sinks, and the SQL of views. */
  private static final String OF_USERS = ".*/(UnknownSettings|Compatibility|SelectParser)\\.java";

  /** Here a sentence to the user may name a database. */
  private static final String WITH_ADVICE = "(cli|config|connect)/.*";

  @Test
  void noDatabaseIsNamedOutsideItsFolder() throws IOException {
    String names =
        ServiceLoader.load(Database.class).stream()
            .map(database -> database.type().getSimpleName())
            .collect(joining("|", "(?i:", ")"));
    String notOfASourcesPosition = names + "(?!Position\\b)";

    assertThat(linesWith(notOfASourcesPosition, OF_SOURCES + "|" + OF_USERS)).isEmpty();
  }

  @Test
  void rowLimitsAndRowLocksComeFromTheDialect() throws IOException {
    String clauses = "\\b(LIMIT|FETCH FIRST|FOR UPDATE|FOR SHARE|SKIP LOCKED)\\b";

    assertThat(linesWith(clauses, OF_USERS)).isEmpty();
  }

  @Test
  void theNameOfADatabaseIsOnlyShown() throws IOException {
    String name = "\\b(dialect|database)(\\(\\))?\\.name\\(\\)";
    String compared = "(switch \\(|equals\\w*\\(|contains\\(|get\\()[\\w.()]*" + name;

    assertThat(linesWith(name + "\\s*\\.|" + compared, OF_SOURCES)).isEmpty();
  }

  /** The lines of shared code that hold the pattern, in all files but the exempt ones. */
  private static List<String> linesWith(String pattern, String exempt) throws IOException {
    List<Path> files;
    try (Stream<Path> tree = Files.walk(ROOT)) {
      files = tree.filter(Files::isRegularFile).toList();
    }
    assertThat(files).isNotEmpty();
    List<String> found = new ArrayList<>();
    for (Path file : files) {
      String name = ROOT.relativize(file).toString().replace('\\', '/');
      if (!name.matches("dialect/.*/.*|" + exempt)) {
        code(Files.readString(file), name.matches(WITH_ADVICE))
            .lines()
            .filter(Pattern.compile(pattern).asPredicate())
            .forEach(line -> found.add(name + ": " + line.strip()));
      }
    }
    return found;
  }

  /** The source without its comments, and perhaps without strings of more than one word. */
  private static String code(String source, boolean dropSentences) {
    return LITERAL_OR_COMMENT
        .matcher(source)
        .replaceAll(
            match -> {
              String literal = match.group(1);
              boolean dropped = literal == null || (dropSentences && literal.contains(" "));
              return dropped ? "" : Matcher.quoteReplacement(literal);
            });
  }
}
