package io.afterimage.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import io.afterimage.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Reads a connector's settings: JSON as Connect's REST API takes or gives it, or properties. */
public final class ConfigFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern MARKDOWN_FENCE = Pattern.compile("(?m)^```\\w*$");
  private static final Pattern JSON_START =
      Pattern.compile("\\A(?:\\s++|//.*+|#.*+|/\\*(?s:.*?)\\*/)*+[{\\[]");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ConfigFile() {}

  public static Map<String, String> read(Path file) {
    try (InputStream in = TextInput.asUtf8(TextInput.open(file))) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new CommandException(file + ": over 1 MiB, so not a connector's configuration");
      }
      String text = MARKDOWN_FENCE.matcher(decode(bytes)).replaceAll("");
      Map<String, String> settings =
          JSON_START.matcher(text).lookingAt() ? json(file, text) : properties(file, text);
      if (settings.isEmpty()) {
        throw new CommandException(file + ": holds no settings; is it the right file?");
      }
      return settings;
    } catch (JsonProcessingException e) {
      // Jackson's own message quotes the text, which may be a password.
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      throw new CommandException(file + line + ": not valid JSON; check its quotes and commas", e);
    } catch (IOException e) {
      throw new CommandException(file + ": " + ErrorLine.of(e), e);
    }
  }

  /** Properties files were Latin-1 for decades, and Windows still saves its superset. */
  private static String decode(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notUtf8) {
      return new String(bytes, Charset.forName("windows-1252"));
    }
  }

  private static Map<String, String> json(Path file, String text) throws JsonProcessingException {
    JsonNode root = JSON.readTree(text);
    if (root.isArray() && root.size() == 1) {
      root = root.get(0);
    }
    if (!root.isObject()) {
      throw new CommandException(file + ": expected one JSON object of settings");
    }
    Map<String, String> settings = new LinkedHashMap<>();
    if (root.path("config").isObject()) {
      if (root.hasNonNull("name")) {
        settings.put("name", root.get("name").asText());
      }
      root = root.get("config");
    }
    for (Map.Entry<String, JsonNode> setting : root.properties()) {
      if (!setting.getValue().isNull()) {
        settings.put(setting.getKey().strip(), text(file, setting.getKey(), setting.getValue()));
      }
    }
    return settings;
  }

  private static String text(Path file, String name, JsonNode value) {
    if (value.isObject()) {
      throw new CommandException(
          "%s: '%s' holds an object; settings are flat, as in \"connection.url\": \"...\""
              .formatted(file, name));
    }
    if (value.isArray()) {
      var list = new StringJoiner(",");
      value.forEach(element -> list.add(text(file, name, element)));
      return list.toString();
    }
    return value.isNumber() ? value.asText().replaceFirst("\\.0+$", "") : value.asText();
  }

  private static boolean isNeverQuoted(String name) {
    return name.equals("topics")
        || (Settings.definition().names().contains(name) && !name.equals(Settings.PASSWORD));
  }

  private static Map<String, String> properties(Path file, String text) throws IOException {
    var properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IllegalArgumentException e) {
      throw new CommandException(file + ": a broken \\u escape; write a backslash as \\\\", e);
    }
    Map<String, String> settings = new LinkedHashMap<>();
    for (String name : properties.stringPropertyNames()) {
      String value = properties.getProperty(name).strip();
      if (QUOTED.matcher(value).matches() && isNeverQuoted(name)) {
        throw new CommandException(
            "%s: in a properties file, the quotes around %s are part of its value; remove them"
                .formatted(file, name));
      }
      settings.put(name, value);
    }
    return settings;
  }
}
