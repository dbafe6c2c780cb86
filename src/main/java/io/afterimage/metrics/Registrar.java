package io.afterimage.metrics;

import io.afterimage.text.Log;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Registers one task's beans with JMX. A task may start before its predecessor has stopped, perhaps
 * in another class loader. So the newer task takes over all the names, and the older one, which
 * finds its own bean unregistered, leaves them alone. A failure here never stops a task.
 */
final class Registrar implements AutoCloseable {
  private static final Log LOG = Log.of(Registrar.class);

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final String owner;
  private final Bean task;

  Registrar(String connector, int taskId, Bean task) {
    this.owner = "connector=" + ObjectName.quote(connector) + ",task=" + taskId;
    this.task = task;
    exclusively(
        () -> {
          unregisterAll();
          server.registerMBean(task, new ObjectName("io.afterimage:type=task," + owner));
        });
  }

  void add(String type, String key, String value, Bean bean) {
    String name = "io.afterimage:type=%s,%s,%s=%s";
    whileOwner(
        () ->
            server.registerMBean(
                bean, new ObjectName(name.formatted(type, owner, key, ObjectName.quote(value)))));
  }

  void remove(Bean bean) {
    whileOwner(
        () -> {
          ObjectName name = bean.registeredAs();
          if (name != null) {
            server.unregisterMBean(name);
          }
        });
  }

  @Override
  public void close() {
    whileOwner(this::unregisterAll);
  }

  private void unregisterAll() throws JMException {
    for (ObjectName name : server.queryNames(new ObjectName("io.afterimage:*," + owner), null)) {
      server.unregisterMBean(name);
    }
  }

  @FunctionalInterface
  private interface JmxAction {
    void run() throws JMException;
  }

  private void whileOwner(JmxAction action) {
    exclusively(
        () -> {
          if (task.registeredAs() != null) {
            action.run();
          }
        });
  }

  /** Locks on the MBean server, the one object that every class loader shares. */
  private void exclusively(JmxAction action) {
    synchronized (server) {
      try {
        action.run();
      } catch (JMException e) {
        LOG.warn("JMX refused a change to the metrics of {}: {}", owner, e.toString());
      }
    }
  }
}
