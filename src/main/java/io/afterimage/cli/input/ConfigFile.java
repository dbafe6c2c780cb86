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
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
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
      boolean isJson = JSON_START.matcher(withoutFences(new String(bytes, UTF_8))).lookingAt();
      Map<String, String> settings = isJson ? json(file, bytes) : properties(file, bytes);
      if (settings.isEmpty()) {
        throw new CommandException(file + ": holds no settings; is it the right file?");
      }
      return settings;
    } catch (JsonProcessingException e) {
      // Jackson's own message quotes the text, which may be a password.
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      throw new CommandException(file + line + ": not valid JSON; check its quotes and commas", e);
    } catch (CharacterCodingException e) {
      throw new CommandException(file + ": the text is not UTF-8; save the file as UTF-8", e);
    } catch (IOException e) {
      throw new CommandException(file + ": " + ErrorLine.of(e), e);
    }
  }

  private static String withoutFences(CharSequence text) {
    return MARKDOWN_FENCE.matcher(text).replaceAll("");
  }

  private static Map<String, String> json(Path file, byte[] bytes) throws IOException {
    JsonNode root = JSON.readTree(withoutFences(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes))));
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

  /** A resource bundle reads UTF-8, and also Latin-1, which properties files were for decades. */
  private static Map<String, String> properties(Path file, byte[] bytes) throws IOException {
    ResourceBundle properties;
    try {
      properties = new PropertyResourceBundle(new ByteArrayInputStream(bytes));
    } catch (IllegalArgumentException e) {
      throw new CommandException(file + ": a broken \\u escape; write a backslash as \\\\", e);
    }
    Map<String, String> settings = new LinkedHashMap<>();
    for (String name : properties.keySet()) {
      if (MARKDOWN_FENCE.matcher(name).matches()) {
        continue;
      }
      String value = properties.getString(name).strip();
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
