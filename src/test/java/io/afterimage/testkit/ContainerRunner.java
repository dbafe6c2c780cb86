package io.afterimage.testkit;

import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** A database server in a container. */
final class ContainerRunner implements DatabaseServer.Runner {
  private static final Map<Engine, String> IMAGES =
      Map.of(
          Engine.POSTGRESQL, "postgres:15",
          Engine.MARIADB, "mariadb:10.11",
          Engine.MYSQL, "mysql:8.4");

  private final GenericContainer<?> container;

  ContainerRunner(Engine engine, int port, boolean capturable) {
    container = new GenericContainer<>(IMAGES.get(engine));
    List<String> options = ServerOptions.of(engine, capturable);
    container.withCommand(options.toArray(String[]::new));
    if (engine == Engine.POSTGRESQL) {
      Docker.publish(container, 5432, port);
      container.withEnv("POSTGRES_USER", DatabaseServer.USER);
      container.withEnv("POSTGRES_PASSWORD", DatabaseServer.PASSWORD);
    } else {
      Docker.publish(container, 3306, port);
      container.withEnv("MYSQL_ROOT_PASSWORD", DatabaseServer.PASSWORD);
      container.withCopyToContainer(
          Transferable.of(ServerOptions.CREATE_USER), "/docker-entrypoint-initdb.d/user.sql");
    }
  }

  @Override
  public void start() {
    if (container.getContainerId() == null) {
      container.start();
    } else {
      container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
    }
  }

  @Override
  public void stop() {
    container.getDockerClient().stopContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public void checkAlive() {
    if (!container.isRunning()) {
      throw new IllegalStateException("The server has stopped:\n" + container.getLogs());
    }
  }

  @Override
  public void discard() {
    container.stop();
  }
}
