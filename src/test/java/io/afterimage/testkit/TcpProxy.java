package io.afterimage.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Stands between clients and a server on the loopback interface, and fails as proxies do. */
public final class TcpProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener;
  private final Set<Tunnel> tunnels = ConcurrentHashMap.newKeySet();
  private int target;

  private TcpProxy(int target) throws IOException {
    this.target = target;
    listener = new ServerSocket(0, 50, LOOPBACK);
  }

  /** Starts a proxy, on a free port, for the server on this one. */
  public static TcpProxy to(int port) {
    try {
      TcpProxy proxy = new TcpProxy(port);
      inBackground(proxy::accept);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Freezes the present connections: no byte passes, nor does a close. New ones work. */
  public void silence() {
    silenceAfter(0);
  }

  /** As {@link #silence}, once a connection has carried this many more bytes, either way. */
  public void silenceAfter(long bytes) {
    tunnels.forEach(tunnel -> tunnel.allowance.set(bytes));
  }

  /** Cuts the present connections on the client's side, and does not tell the server. */
  public void cutClients() {
    silence();
    tunnels.forEach(tunnel -> shut(tunnel.client));
  }

  /** Cuts the present connections, and sends new ones to another port. */
  public synchronized void redirect(int port) {
    target = port;
    tunnels.forEach(Tunnel::cut);
  }

  @Override
  public synchronized void close() {
    shut(listener);
    tunnels.forEach(Tunnel::cut);
  }

  private void accept() {
    try {
      while (true) {
        connect(listener.accept());
      }
    } catch (IOException closed) {
      shut(listener);
    }
  }

  private synchronized void connect(Socket client) {
    try {
      Tunnel tunnel = new Tunnel(client, new Socket(LOOPBACK, target));
      tunnels.add(tunnel);
      inBackground(() -> tunnel.carry(tunnel.client, tunnel.server));
      inBackground(() -> tunnel.carry(tunnel.server, tunnel.client));
    } catch (IOException refused) {
      shut(client);
    }
  }

  private final class Tunnel {
    final Socket client;
    final Socket server;
    final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);

    Tunnel(Socket client, Socket server) throws IOException {
      this.client = client;
      this.server = server;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void carry(Socket from, Socket to) {
      byte[] buffer = new byte[16 * 1024];
      try {
        int length;
        while ((length = from.getInputStream().read(buffer)) > 0
            && allowance.addAndGet(-length) > 0) {
          to.getOutputStream().write(buffer, 0, length);
        }
      } catch (IOException broken) {
        // It ends like a connection that was closed.
      }
      if (allowance.get() > 0) {
        cut();
      }
    }

    void cut() {
      tunnels.remove(this);
      shut(client);
      shut(server);
    }
  }

  private static void shut(AutoCloseable socket) {
    try {
      socket.close();
    } catch (Exception alreadyBroken) {
      // Nothing is left to release.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
