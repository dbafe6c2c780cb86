package io.afterimage.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** One capture of real Debezium events, such as {@code Corpus.of("pg-basic")}. */
public record Corpus(String name) {
  private static final Path ROOT = Path.of("src/test/resources/corpus").toAbsolutePath();
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  public static Corpus of(String name) {
    return new Corpus(name);
  }

  public static List<Corpus> all() {
    return namesIn(ROOT).stream()
        .filter(name -> Files.isDirectory(ROOT.resolve(name)))
        .map(Corpus::new)
        .toList();
  }

  public Path folder() {
    return ROOT.resolve(name);
  }

  /** The gzipped file of Kafka records, one a line. */
  public Path events() {
    return folder().resolve("events.jsonl.gz");
  }

  public List<String> eventLines() {
    return lines(events());
  }

  /** The source tables that have expected rows. */
  public List<String> tables() {
    return namesIn(folder().resolve("expected")).stream()
        .map(file -> file.substring(0, file.indexOf(".jsonl")))
        .toList();
  }

  /** The file of the source's own rows at the end, one JSON object a line. */
  public Path expected(String table) {
    Path plain = folder().resolve("expected").resolve(table + ".jsonl");
    return Files.exists(plain) ? plain : plain.resolveSibling(table + ".jsonl.gz");
  }

  public List<JsonNode> expectedRows(String table) {
    return lines(expected(table)).stream().map(Corpus::parse).toList();
  }

  @Override
  public String toString() {
    return name;
  }

  private static JsonNode parse(String line) {
    try {
      return JSON.readTree(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> lines(Path file) {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
      return new String(in.readAllBytes(), UTF_8).lines().filter(line -> !line.isBlank()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> namesIn(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
