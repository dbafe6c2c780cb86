package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the map of the code to the code. */
class ArchitecturePageTest {
  private static final Page PAGE = Page.of("architecture");
  private static final JavaClasses CODE = new ClassFileImporter().importPackages("io.afterimage");

  @Test
  void everyClassAndMethodThatItNamesExists() {
    Set<String> known = new HashSet<>();
    for (JavaClass type : CODE) {
      known.add(type.getSimpleName());
      type.getMethods().forEach(method -> known.add(type.getSimpleName() + "." + method.getName()));
    }

    assertThat(PAGE.names())
        .filteredOn(name -> name.matches("[A-Z][a-z]\\w+(\\.[a-z]\\w*)?"))
        .hasSizeGreaterThan(30)
        .filteredOn(name -> !known.contains(name))
        .isEmpty();
  }

  @Test
  void itListsEveryPackageOfTheProduct() throws IOException {
    List<String> listed =
        PAGE.section("Packages").table().stream()
            .flatMap(row -> new Page(row.get("package")).names().stream())
            .toList();

    try (Stream<Path> files = Files.list(Path.of("src/main/java/io/afterimage"))) {
      assertThat(files.filter(Files::isDirectory).map(folder -> folder.getFileName().toString()))
          .containsExactlyInAnyOrderElementsOf(
              listed.stream().filter(name -> !name.contains(".")).toList());
    }
  }

  @Test
  void theEventLeavesTheChangelogShown() {
    Page example = PAGE.section("One event, step by step");
    List<Map<String, String>> shown = example.table();
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), "replay -", example.blocks("jsonl").get(0)).success();

      String columns = String.join(", ", shown.get(0).keySet());
      assertThat(db.lines("SELECT " + columns + " FROM orders_changelog ORDER BY position"))
          .map(line -> line.replace("null", ""))
          .isEqualTo(shown.stream().map(row -> String.join("|", row.values())).toList());
      assertThat(db.lines("SELECT id, status FROM orders")).containsExactly("7|paid");
    }
  }
}
