package io.afterimage.dialect;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Closes the socket under a connection, which wakes a thread that is blocked on it.
 *
 * <p>{@link Connection#abort} will not do. MariaDB's waits for the blocked thread, after killing
 * whichever session now has its number. The others wait for a thread that is writing through TLS.
 */
final class DriverSocket {
  /** The fields that lead to the socket in PostgreSQL's, MariaDB's and MySQL's driver. */
  private static final List<List<String>> PATHS =
      List.of(
          List.of("queryExecutor", "pgStream", "connection"),
          List.of("client", "socket"),
          List.of("client", "currentClient", "socket"),
          List.of("session", "protocol", "socketConnection", "mysqlSocket"));

  private DriverSocket() {}

  /** Leaves it to the driver where the socket cannot be found. */
  static void close(Connection connection) throws SQLException, IOException {
    for (List<String> path : PATHS) {
      Object found = connection;
      for (String name : path) {
        found = found == null ? null : field(found, name);
      }
      if (found instanceof Socket socket) {
        try (socket) {
          socket.setSoLinger(true, 0); // TLS would wait its turn to say goodbye.
        }
        return;
      }
    }
    connection.abort(Runnable::run);
  }

  private static @Nullable Object field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        return field.trySetAccessible() ? field.get(owner) : null;
      } catch (ReflectiveOperationException notInThisClass) {
        // It may be inherited.
      }
    }
    return null;
  }
}
