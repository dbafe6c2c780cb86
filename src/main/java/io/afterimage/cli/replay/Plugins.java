package io.afterimage.cli.replay;

import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes the converters, transforms and predicates that a configuration names, as a worker does. */
final class Plugins {
  private static final String PATH = "plugin.path";

  /** Where a class may be that is named without its package. */
  private static final List<String> PACKAGES =
      List.of(
          "",
          "io.afterimage.",
          "org.apache.kafka.connect.json.",
          "org.apache.kafka.connect.storage.",
          "org.apache.kafka.connect.converters.",
          "org.apache.kafka.connect.transforms.",
          "org.apache.kafka.connect.transforms.predicates.");

  private final Map<String, String> settings;
  private final ClassLoader loader;

  Plugins(Map<String, String> settings) {
    this.settings = settings;
    ClassLoader own = Plugins.class.getClassLoader();
    this.loader = list(PATH).isEmpty() ? own : new URLClassLoader(jars(list(PATH)), own);
  }

  /** The setting's value, or the empty string. */
  String get(String name) {
    return settings.getOrDefault(name, "").strip();
  }

  List<String> list(String name) {
    return Stream.of(get(name).split(",")).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }

  /** A new map of the settings under the prefix, with the prefix removed. */
  Map<String, String> under(String prefix) {
    Map<String, String> found = new HashMap<>();
    settings.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }

  /** An instance, not yet configured, of the class that the setting names. */
  <T> T create(String setting, Class<T> kind) {
    String name = get(setting);
    if (name.isEmpty()) {
      throw new CommandException(setting + " is missing; it must name a " + kind.getSimpleName());
    }
    for (String prefix : PACKAGES) {
      try {
        return Class.forName(prefix + name, true, loader)
            .asSubclass(kind)
            .getConstructor()
            .newInstance();
      } catch (ClassNotFoundException elsewhere) {
        // It may be in the next package.
      } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
        throw new CommandException(
            "%s: cannot use %s as a %s: %s".formatted(setting, name, kind.getSimpleName(), e), e);
      }
    }
    throw new CommandException(
        "%s: no class %s; give the folder of its jars with --set %s=DIR"
            .formatted(setting, name, PATH));
  }

  private static URL[] jars(List<String> folders) {
    List<URL> jars = new ArrayList<>();
    for (String folder : folders) {
      try (Stream<Path> files = Files.walk(Path.of(folder))) {
        for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
          jars.add(jar.toUri().toURL());
        }
      } catch (IOException e) {
        throw new CommandException(PATH + ": " + ErrorLine.of(e), e);
      }
    }
    return jars.toArray(URL[]::new);
  }
}
