package io.afterimage.dialect;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TcpProxy;
import io.afterimage.testkit.Writers;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A proxy hangs, under a user with no more rights than the manual asks for. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilenceTest {
  private final boolean postgres;
  private final Session session;
  private final SqlTable table;
  private final String url;
  @AutoClose private final Fixture db;
  private final TcpProxy proxy;

  SilenceTest(Engine engine) throws SQLException {
    postgres = engine == Engine.POSTGRESQL;
    db = new Fixture(engine);
    table = db.create("t", 1, db.key("id", Kind.INT64), db.column("v", Kind.TEXT));
    int port = URI.create(db.database.url().substring("jdbc:".length())).getPort();
    proxy = TcpProxy.to(port);
    url =
        Writers.urlOfNew(db.database, "t").replace(":" + port, ":" + proxy.port())
            + (postgres ? "&socketTimeout=1" : "&socketTimeout=1000");
    session = open(url);
  }

  private static Session open(String url) throws SQLException {
    return Sessions.open(new ConnectionOptions(url, null, null, UTC, true));
  }

  @AfterEach
  void close() {
    proxy.close();
    session.close();
  }

  @Test
  void aChangeOfTablesFailsAndLetsGoOfTheDdlLock() throws SQLException {
    assertLost(
        () ->
            session
                .locks()
                .exclusively(
                    () -> {
                      proxy.silence();
                      return session.execute("ALTER TABLE t ADD COLUMN w int");
                    }));

    db.run(List.of("ALTER TABLE t ADD COLUMN w int"));
  }

  @Test
  void aReadFailsInTheMiddleOfItsRows() throws SQLException {
    db.insert(table, rows(3000, 100).toArray(Row[]::new));
    session.allowLongStatements();
    session.beginSnapshot();
    proxy.silenceAfter(200_000);

    assertLost(
        () -> session.stream("SELECT id, v FROM t", table.columns(), List.of(), Row.of(), r -> {}));
  }

  @Test
  void aLargeWriteFailsAndLetsGoOfItsRows() throws SQLException {
    session.insert(table, List.of(Row.of(-1L, "held")));
    proxy.silenceAfter(100_000);

    assertLost(() -> session.insert(table, rows(16, 7_000_000)));

    db.insert(table, Row.of(-1L, "free"));
  }

  @Test
  void closingDoesNotHangAndLetsGoOfItsRows() throws SQLException {
    session.insert(table, List.of(Row.of(1L, "held")));
    proxy.silence();

    session.close();

    db.insert(table, Row.of(1L, "free"));
    assertThat(db.rows(table)).containsExactly(Row.of(1L, "free"));
  }

  @Test
  void aConnectionThatBrokeOnOneSideLetsGoOfItsRowsAndOfNobodyElses() throws SQLException {
    session.insert(table, List.of(Row.of(1L, "held")));
    proxy.cutClients();
    try (Session other = open(url)) {
      other.insert(table, List.of(Row.of(2L, "other")));

      assertLost(session::commit);

      db.insert(table, Row.of(1L, "free"));
      other.commit();
    }
    assertThat(db.rows(table)).containsExactly(Row.of(1L, "free"), Row.of(2L, "other"));
  }

  @Test
  void aStatementThatIsAtWorkOutlastsThePatience() throws SQLException {
    session.execute(
        postgres
            ? "INSERT INTO t SELECT 1, 'slow' FROM pg_sleep(2)"
            : "INSERT INTO t SELECT 1 + SLEEP(2), 'slow'");
    session.commit();

    assertThat(db.rows(table)).containsExactly(Row.of(1L, "slow"));
  }

  private void assertLost(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(session.dialect().classify(e)).isEqualTo(ErrorKind.TRANSIENT));
    session.close();
  }

  private static List<Row> rows(int count, int length) {
    String text = "x".repeat(length);
    return LongStream.range(0, count).mapToObj(id -> Row.of(id, text)).toList();
  }
}
