package io.afterimage.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The demo's servers have no authentication, so they listen on loopback only. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  private Loopback() {}

  /** {@code host:port} with a port that is free now. */
  static String freeAddress() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return HOST + ":" + socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
