package io.afterimage.cli.input;

import io.afterimage.cli.output.CommandException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/** Fills in references to Kafka's own config providers, under the names that workers give them. */
public final class ConfigProviders {
  private ConfigProviders() {}

  public static Map<String, String> resolve(Map<String, String> settings) {
    Map<String, String> resolved = new LinkedHashMap<>(settings);
    resolved.replaceAll(
        (name, value) ->
            ConfigTransformer.DEFAULT_PATTERN.matcher(value).find() ? resolve(name, value) : value);
    return resolved;
  }

  private static String resolve(String name, String value) {
    Map<String, ConfigProvider> providers =
        Map.of(
            "env", new EnvVarConfigProvider(),
            "file", new FileConfigProvider(),
            "dir", new DirectoryConfigProvider(),
            "directory", new DirectoryConfigProvider());
    providers.values().forEach(provider -> provider.configure(Map.of()));
    String resolved =
        new ConfigTransformer(providers)
            .transform(Map.of(name, value))
            .data()
            .getOrDefault(name, value);
    Matcher reference = ConfigTransformer.DEFAULT_PATTERN.matcher(value);
    while (reference.find()) {
      // Other settings may hold such text for their own ends, or not matter outside a worker.
      boolean needed = providers.containsKey(reference.group(1)) || name.startsWith("connection.");
      if (needed && resolved.contains(reference.group())) {
        throw new CommandException(
            "%s: %s has no value here, where the providers are env, file and dir; give it with --set"
                .formatted(name, reference.group()));
      }
    }
    return resolved;
  }
}
