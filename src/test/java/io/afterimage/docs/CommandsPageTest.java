package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandsPageTest {
  private static final Page PAGE = Page.of("commands");
  private static final String FLAG = "(--[a-z][a-z-]*)";

  @Test
  void eachCommandHasASectionWithJustItsFlags() {
    List<String> common = PAGE.section("Common options").matches(FLAG);

    assertThat(Cli.flagsByCommand())
        .containsOnlyKeys(PAGE.matches("(?m)^## ([a-z-]+)$"))
        .allSatisfy(
            (command, flags) -> {
              List<String> shown = new ArrayList<>(PAGE.section(command).matches(FLAG));
              assertThat(flags).as(command).containsAll(shown);
              shown.addAll(common);
              assertThat(flags).as(command).isSubsetOf(shown);
            });
  }
}
