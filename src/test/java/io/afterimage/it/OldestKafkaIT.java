package io.afterimage.it;

import static io.afterimage.testkit.WorkerProcess.OLDEST_KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The plugin is compiled against the current Kafka, so a rare path could use what is too new. */
class OldestKafkaIT {
  @Test
  void everyKafkaMemberThatThePluginUsesIsInTheOldestKafka() throws IOException {
    List<URL> jars = new ArrayList<>();
    for (File jar : new File("target/fixtures/kafka-" + OLDEST_KAFKA).listFiles()) {
      jars.add(jar.toURI().toURL());
    }
    try (var plugin = new JarFile("target/afterimage-connector.jar");
        var oldest =
            new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      List<AccessTarget> used =
          new ClassFileImporter()
              .importJar(plugin).stream()
                  .flatMap(type -> type.getAccessesFromSelf().stream())
                  .<AccessTarget>map(JavaAccess::getTarget)
                  .filter(target -> target.getOwner().getName().startsWith("org.apache.kafka."))
                  .toList();

      assertThat(used).isNotEmpty().filteredOn(target -> !exists(target, oldest)).isEmpty();
    }
  }

  private static boolean exists(AccessTarget target, ClassLoader kafka) {
    try {
      Class<?> owner = Class.forName(target.getOwner().getName(), false, kafka);
      if (!(target instanceof CodeUnitAccessTarget call)) {
        return Arrays.stream(owner.getFields()).anyMatch(f -> f.getName().equals(target.getName()));
      }
      Stream<? extends Executable> candidates =
          call.getName().equals("<init>")
              ? Arrays.stream(owner.getDeclaredConstructors())
              : Stream.of(owner.getMethods(), owner.getDeclaredMethods(), Object.class.getMethods())
                  .flatMap(Arrays::stream)
                  .filter(method -> method.getName().equals(call.getName()));
      List<String> parameters =
          call.getRawParameterTypes().stream().map(JavaClass::getName).toList();
      return candidates
          .map(
              candidate ->
                  Arrays.stream(candidate.getParameterTypes()).map(Class::getName).toList())
          .anyMatch(parameters::equals);
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }
}
