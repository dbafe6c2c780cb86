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
 * <p>{@link Connection#abort} will not do. One driver's waits for the blocked thread, after killing
 * whichever session now has its number. Others wait for a thread that is writing through TLS.
 */
final class DriverSocket {

  private DriverSocket() {}

  /** Leaves it to the driver where the socket cannot be found. */
  static void close(Connection connection, List<List<String>> paths)
      throws SQLException, IOException {
    for (List<String> path : paths) {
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
