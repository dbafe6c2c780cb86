package io.afterimage.testkit;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Whether tests use containers. {@code AFTERIMAGE_DOCKER=false} makes them use local binaries. */
final class Docker {
  static final boolean AVAILABLE =
      !"false".equals(System.getenv("AFTERIMAGE_DOCKER"))
          && isConfigured()
          && DockerClientFactory.instance().isDockerAvailable();

  private Docker() {}

  /** Publishes one port on loopback only, at a number that survives a restart. */
  static void publish(GenericContainer<?> container, int inside, int outside) {
    container.withExposedPorts(inside);
    container.withCreateContainerCmdModifier(
        create ->
            create
                .getHostConfig()
                .withPortBindings(
                    new PortBinding(
                        Ports.Binding.bindIpAndPort(DatabaseServer.HOST, outside),
                        ExposedPort.tcp(inside))));
  }

  // Asking Testcontainers is slow and noisy on a machine with no trace of Docker.
  private static boolean isConfigured() {
    return System.getenv("DOCKER_HOST") != null
        || Files.exists(Path.of("/var/run/docker.sock"))
        || Files.exists(Path.of(System.getProperty("user.home"), ".docker/run/docker.sock"));
  }
}
