package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Command;

class MainTest {
  static Stream<String> commands() {
    return Stream.of(Main.class.getAnnotation(Command.class).subcommands())
        .map(command -> command.getAnnotation(Command.class).name());
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandHasHelpWithExamples(String command) {
    Cli help = Cli.run(command, "--help");

    assertThat(help.status()).isZero();
    assertThat(help.out()).contains("Example").contains("  afterimage " + command);
  }

  @Test
  void noCommandIsWrongUsageAndListsTheCommands() {
    Cli run = Cli.run();

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(commands().toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--debug",
        "replay --jdbc-url jdbc:sqlite::memory:",
        "replay -",
        "replay --jdbc-url jdbc:sqlite::memory: --set novalue -",
        "replay --frobnicate -"
      })
  void wrongUsageIsOneLineAndStatusTwo(String line) {
    Cli run = Cli.run(line.split(" ", -1));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).hasLineCount(1).contains("--help");
  }

  @Test
  void misspeltCommandGetsASuggestion() {
    assertThat(Cli.run("repaly").err()).contains("Did you mean").contains("replay");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://localhost/shop?user=ada&password=hunter2&ssl=true",
        "jdbc:mysql://ada:hunter2@localhost/shop",
        "localhost password=hunter2"
      })
  void errorsHidePasswords(String misplacedUrl) {
    assertThat(Cli.run(misplacedUrl).err()).contains("localhost").doesNotContain("hunter2");
  }
}
