package io.afterimage.it;

import static io.afterimage.it.Configs.SOURCE_NAMES;
import static io.afterimage.it.Configs.postgresSource;
import static io.afterimage.it.Configs.sink;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.sql.ResultSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AtomicTransactionsIT {
  /** One statement, so one snapshot: the state tables and a view of them. */
  private static final String AUDIT =
      """
      SELECT (SELECT sum(balance) FROM accounts), (SELECT sum(total) FROM by_branch),
             (SELECT sum(moves) FROM accounts), count(*), coalesce(max(id), 0) FROM transfers""";

  private record Audit(long balance, long viewBalance, long moves, long transfers, long lastId) {
    /** No money is on its way, each transfer has both its moves, and none has overtaken another. */
    boolean isWhole() {
      return balance == 8000
          && viewBalance == 8000
          && moves == 2 * transfers
          && lastId == transfers;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRESQL"})
  void aPollingReaderNeverSeesHalfATransaction(Engine engine) {
    String prefix = "bank_" + engine.name().toLowerCase(Locale.ROOT);
    Kafka kafka = Kafka.shared();
    kafka.createTopic(prefix + ".transaction", 1);
    kafka.createTopic(prefix + ".public.accounts", 4);
    kafka.createTopic(prefix + ".public.transfers", 2);

    try (DatabaseServer server = Engine.POSTGRESQL.startPrivateServer();
        TestDatabase replica = engine.create()) {
      TestDatabase source = server.create();
      source.execute(
          "CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance bigint, moves int)",
          "CREATE TABLE transfers (id serial PRIMARY KEY, amount int)",
          "INSERT INTO accounts SELECT n, n % 3, 1000, 0 FROM generate_series(0, 7) n");
      try (var debezium =
              Connector.start(
                  prefix,
                  postgresSource(server, source, prefix, "provide.transaction.metadata=true"));
          var connector =
              Connector.start(
                  prefix + "-sink",
                  sink(
                      replica,
                      "topics.regex=" + prefix + "\\..*",
                      SOURCE_NAMES,
                      "tasks.max=2",
                      "transactions.atomic=true",
                      "views=by_branch",
                      "views.by_branch.sql=SELECT branch, sum(balance) AS total FROM accounts"
                          + " GROUP BY branch"))) {
        connector.awaitRows(replica, "SELECT count(*) FROM accounts", List.of("8"));
        connector.await().until(() -> kafka.busyTasksOf(connector.name()) == 2);

        Set<Audit> seen = ConcurrentHashMap.newKeySet();
        try (Load writer = new Load(source, 5, transfer(new Random(4104)))) {
          connector.await().until(() -> !replica.rows(AUDIT).isEmpty());
          try (Load reader = new Load(replica, 2, auditInto(seen))) {
            connector.await().until(() -> seen.size() >= 60);
          }
        }

        assertThat(seen).allMatch(Audit::isWhole);
        for (String table : List.of("accounts", "transfers")) {
          String all = "SELECT * FROM " + table;
          connector.awaitRows(replica, all, source.lines(all));
        }
      }
    }
  }

  private static Load.Transaction transfer(Random random) {
    String move = "UPDATE accounts SET balance = balance + (%d), moves = moves + 1 WHERE id = %d";
    return statement -> {
      int amount = 1 + random.nextInt(100);
      statement.execute(move.formatted(-amount, random.nextInt(8)));
      statement.execute("INSERT INTO transfers (amount) VALUES (" + amount + ")");
      statement.execute(move.formatted(amount, random.nextInt(8)));
    };
  }

  private static Load.Transaction auditInto(Set<Audit> seen) {
    return statement -> {
      try (ResultSet row = statement.executeQuery(AUDIT)) {
        row.next();
        seen.add(
            new Audit(
                row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5)));
      }
    };
  }
}
