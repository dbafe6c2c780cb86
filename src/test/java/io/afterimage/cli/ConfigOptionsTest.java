package io.afterimage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

class ConfigOptionsTest {
  private static final Map<String, String> EXPECTED =
      Map.of("name", "café", "topics", "a,b", "batch.size", "7");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"name\": \"café\", \"topics\": \"a,b\", \"batch.size\": \"7\"}",
        "{\"name\": \"café\", \"config\": {\"topics\": \"a,b\", \"batch.size\": 7}, \"tasks\": []}",
        "// ours\n{\"name\": \"café\", \"topics\": [\"a\", \"b\"], \"batch.size\": 7, \"x\": null,}",
        "```json\n{\"name\": \"café\", \"topics\": \"a,b\", \"batch.size\": 7.0}\n```",
        "```properties\nname=café\ntopics=a,b\nbatch.size=7\n```",
        "# ours\r\n\r\nname = café \r\ntopics: a,\\\r\n  b\r\nbatch.size=7"
      })
  void everyFormGivesTheSameSettings(String text) throws IOException {
    assertThat(load(text.getBytes(UTF_8))).isEqualTo(EXPECTED);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "UTF-32LE, true",
    "windows-1252, false"
  })
  void everyEncodingGivesTheSameSettings(String charset, boolean mark) throws IOException {
    String text = (mark ? "\uFEFF" : "") + "name=café\r\ntopics=a,b\r\nbatch.size=7\r\n";

    assertThat(load(text.getBytes(Charset.forName(charset)))).isEqualTo(EXPECTED);
  }

  @Test
  void aFileSavedOnWindowsKeepsItsCharacters() throws IOException {
    Charset windows = Charset.forName("windows-1252");

    assertThat(load("{\"name\": \"café €\"}".getBytes(windows))).containsEntry("name", "café €");
    assertThat(load("name=café €".getBytes(windows))).containsEntry("name", "café €");
  }

  @Test
  void optionsOverrideTheFile() throws IOException {
    byte[] file = "connection.url=old\na=old\nb=kept".getBytes(UTF_8);

    assertThat(load(file, "--jdbc-url", "new", "--set", "a=x=\"y\",z"))
        .isEqualTo(Map.of("connection.url", "new", "a", "x=\"y\",z", "b", "kept"));
  }

  @Test
  void providersFillInSecretsAndLeaveNameFormatsAlone() throws IOException {
    Path secrets = Files.writeString(folder.resolve("secrets"), "db=hunter2");
    String text = "connection.password=${file:" + secrets + ":db}\nformat=${topic}_${source.db}";

    assertThat(load(text.getBytes(UTF_8)))
        .isEqualTo(Map.of("connection.password", "hunter2", "format", "${topic}_${source.db}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"${env:AFTERIMAGE_NOT_SET}", "${vault:db:password}"})
  void secretThatCannotBeFoundIsRefused(String reference) {
    assertThatThrownBy(() -> load(("connection.password=" + reference).getBytes(UTF_8)))
        .hasMessageContainingAll("connection.password", reference, "--set");
  }

  @Test
  void brokenJsonIsNamedByLineAndNotQuoted() {
    assertThatThrownBy(() -> load("{\n\"connection.password\": hunter2}".getBytes(UTF_8)))
        .hasMessageContaining("sink.conf:2")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing\n", "{}"})
  void fileWithNoSettingsIsNotTakenForTheDefaults(String text) {
    assertThatThrownBy(() -> load(text.getBytes(UTF_8))).hasMessageContaining("no settings");
  }

  @ParameterizedTest
  @ValueSource(strings = {"collection.name.format=\"orders\"", "topics = 'orders'"})
  void quotesThatWouldEndUpInANameAreRefused(String line) {
    assertThatThrownBy(() -> load(line.getBytes(UTF_8))).hasMessageContaining("quotes");
  }

  @Test
  void passwordKeepsItsQuotes() throws IOException {
    assertThat(load("connection.password='x'".getBytes(UTF_8)))
        .containsEntry("connection.password", "'x'");
  }

  @Test
  void hugeFileIsRefused() {
    assertThatThrownBy(() -> load(" ".repeat(2 << 20).getBytes(UTF_8)))
        .hasMessageContaining("1 MiB");
  }

  @Command
  static final class ProbeCommand {
    @Mixin ConfigOptions config;
  }

  private Map<String, String> load(byte[] content, String... options) throws IOException {
    Path file = Files.write(folder.resolve("sink.conf"), content);
    String[] args =
        Stream.concat(Stream.of("--config", file.toString()), Stream.of(options))
            .toArray(String[]::new);
    return CommandLine.populateCommand(new ProbeCommand(), args).config.loadWithOptionalDatabase();
  }
}
