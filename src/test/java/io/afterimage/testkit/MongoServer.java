package io.afterimage.testkit;

import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.bson.Document;

/** A MongoDB replica set of one member, since only a replica set has change streams. */
public final class MongoServer implements AutoCloseable {
  private final Path folder;
  private final ChildProcess process;
  private final String url;
  private final MongoClient client;

  public MongoServer() {
    Path mongod =
        Installed.program(
            "mongod",
            "AFTERIMAGE_MONGODB_BIN",
            List.of(
                "/opt/afterimage-mongodb/bin",
                System.getProperty("user.home") + "/.cache/afterimage-mongodb/bin"));
    int port = TempFolders.freePort();
    String address = DatabaseServer.HOST + ":" + port;
    folder = TempFolders.folder("mongodb");
    process =
        new ChildProcess(
            List.of(
                mongod.toString(),
                "--dbpath=.",
                "--bind_ip=" + DatabaseServer.HOST,
                "--port=" + port,
                "--nounixsocket",
                "--replSet=test",
                "--oplogSize=64",
                "--wiredTigerCacheSizeGB=0.25"),
            folder.resolve("log"),
            "KILL");
    url = "mongodb://" + address + "/?replicaSet=test";
    client = MongoClients.create("mongodb://" + address + "/?directConnection=true");
    admin("{replSetInitiate: {_id: 'test', members: [{_id: 0, host: '" + address + "'}]}}");
    await("MongoDB to elect itself")
        .atMost(Duration.ofMinutes(1))
        .until(() -> admin("{hello: 1}").getBoolean("isWritablePrimary"));
  }

  public String url() {
    return url;
  }

  public MongoClient client() {
    return client;
  }

  private Document admin(String command) {
    return client.getDatabase("admin").runCommand(Document.parse(command));
  }

  @Override
  public void close() {
    client.close();
    process.stop("KILL");
    TempFolders.delete(folder);
  }
}
