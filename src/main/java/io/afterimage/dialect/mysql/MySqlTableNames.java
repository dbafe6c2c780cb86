package io.afterimage.dialect.mysql;

import static java.util.stream.Collectors.groupingBy;

import io.afterimage.dialect.JdbcSession;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables whose names match but for letter case. The server has to list a whole schema for
 * that, so a long list answers several questions that come in quick succession.
 */
final class MySqlTableNames {
  private static final String LIST =
      "SELECT table_name FROM information_schema.tables WHERE table_schema = COALESCE(?, DATABASE())";
  private static final int NAMES_FOR_EACH_ANSWER = 50;
  private static final Duration FRESH = Duration.ofSeconds(2);

  private final JdbcSession session;
  private Map<String, List<String>> names = Map.of();
  private @Nullable String schema;
  private long listedAt;
  private int answersLeft;

  MySqlTableNames(JdbcSession session) {
    this.session = session;
  }

  /** One that was made or dropped in the last moment may be missed, or still be given. */
  List<String> of(TableName table) throws SQLException {
    if (answersLeft-- <= 0
        || !Objects.equals(schema, table.schema())
        || System.nanoTime() - listedAt > FRESH.toNanos()) {
      names =
          session.ask(LIST, row -> row.getString(1), table.schema()).stream()
              .collect(groupingBy(MySqlTableNames::lower));
      schema = table.schema();
      listedAt = System.nanoTime();
      answersLeft = names.size() / NAMES_FOR_EACH_ANSWER;
    }
    return names.getOrDefault(lower(table.name()), List.of());
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
