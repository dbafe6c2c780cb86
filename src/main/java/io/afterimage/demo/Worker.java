package io.afterimage.demo;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.runtime.Connect;

/** A distributed Connect worker in this process. */
public final class Worker implements AutoCloseable {
  private final Connect<?> connect;
  private final ConnectClient client;

  private Worker(Connect<?> connect, ConnectClient client) {
    this.connect = connect;
    this.client = client;
  }

  /** Settings for a worker on a one-node cluster, with its REST API on a free loopback port. */
  public static Map<String, String> settings(
      String bootstrapServers, String group, String pluginPath) {
    Map<String, String> settings = new HashMap<>();
    settings.put("bootstrap.servers", bootstrapServers);
    settings.put("group.id", group);
    settings.put("listeners", "http://" + Loopback.freeAddress());
    settings.put("rest.advertised.host.name", Loopback.HOST);
    settings.put("plugin.path", pluginPath);
    settings.put("plugin.discovery", "service_load");
    settings.put("key.converter", JsonConverter.class.getName());
    settings.put("value.converter", JsonConverter.class.getName());
    settings.put("key.converter.replace.null.with.default", "false");
    settings.put("value.converter.replace.null.with.default", "false");
    for (String store : new String[] {"config", "offset", "status"}) {
      settings.put(store + ".storage.topic", group + "-" + store);
      settings.put(store + ".storage.replication.factor", "1");
    }
    settings.put("offset.storage.partitions", "1");
    settings.put("status.storage.partitions", "1");
    return settings;
  }

  /** Starts a worker and waits until it takes requests. */
  public static Worker start(Map<String, String> settings) {
    ClassLoader callersLoader = Thread.currentThread().getContextClassLoader();
    try {
      Connect<?> connect = new ConnectDistributed().startConnect(settings);
      ConnectClient client = new ConnectClient(URI.create(settings.get("listeners")));
      Wait.until("the Connect worker to start", client::isReady);
      return new Worker(connect, client);
    } finally {
      // Connect leaves its own loader on the thread that starts it.
      Thread.currentThread().setContextClassLoader(callersLoader);
    }
  }

  public ConnectClient client() {
    return client;
  }

  /** The isolated class loader of the plugin that holds this connector. */
  ClassLoader loaderOf(String connectorClass) throws ClassNotFoundException {
    ClassLoader plugins = connect.herder().plugins().delegatingLoader();
    return plugins.loadClass(connectorClass).getClassLoader();
  }

  @Override
  public void close() {
    connect.stop();
    connect.awaitStop();
  }
}
