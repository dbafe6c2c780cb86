package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UnreachableDatabaseTest {
  static Stream<Arguments> commands() {
    return Stream.of("postgresql", "mariadb", "mysql")
        .flatMap(kind -> Cli.ON_A_DATABASE.stream().map(command -> Arguments.of(kind, command)));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void aCommandSaysSoInOneLineAndDoesNotRetry(String kind, String command) throws IOException {
    // Bound, so that nobody else takes the port, but not listening.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String url =
          "jdbc:%s://127.0.0.1:%d/shop?user=ada&password=hunter2"
              .formatted(kind, closed.getLocalPort());

      Cli run = Cli.on(url, command);

      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err())
          .hasLineCount(1)
          .startsWith("afterimage: Cannot connect to the database: ")
          .doesNotContain("hunter2");
    }
  }
}
