package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that whatever the manual points to exists. */
class ReferencesTest {
  private static final Path README = Path.of("README.md");
  private static final String LOCAL_LINK = "]\\((?!https?:)([^)]+)\\)";

  static List<Path> pages() throws IOException {
    return Stream.concat(Stream.of(README), filesUnder("docs", ".md").stream()).toList();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFileAndAHeading(Path page) {
    for (String link : Page.read(page).matches(LOCAL_LINK)) {
      String[] fileAndAnchor = link.split("#", -1);
      Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
      assertThat(target).as("%s in %s", link, page).exists();
      if (fileAndAnchor.length > 1) {
        assertThat(anchorsOf(target)).as("%s in %s", link, page).contains(fileAndAnchor[1]);
      }
    }
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    assertThat(Page.read(README).section("Manual").matches("\\((docs/[^)]+)\\)"))
        .map(Path::of)
        .containsExactlyInAnyOrderElementsOf(filesUnder("docs", ".md"));
  }

  @Test
  void everyTestThatTheManualNamesExists() throws IOException {
    List<String> files =
        filesUnder("src/test/java", ".java").stream()
            .map(file -> file.getFileName().toString())
            .toList();
    List<String> named =
        pages().stream()
            .flatMap(page -> Page.read(page).matches("\\b([A-Z]\\w*[a-z](?:Test|IT))\\b").stream())
            .toList();

    assertThat(named).isNotEmpty().filteredOn(test -> !files.contains(test + ".java")).isEmpty();
  }

  /** As GitHub makes them: "Restores, failovers" becomes {@code restores-failovers}. */
  private static List<String> anchorsOf(Path page) {
    return Page.read(page).matches("(?m)^#+ (.*)$").stream()
        .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }

  private static List<Path> filesUnder(String folder, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(folder))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
