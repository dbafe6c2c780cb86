package io.afterimage.dialect.mysql;

import static io.afterimage.dialect.BoundTable.all;
import static io.afterimage.dialect.BoundTable.list;

import io.afterimage.dialect.BoundTable;
import io.afterimage.dialect.BoundTable.BoundColumn;
import io.afterimage.dialect.Database;
import io.afterimage.dialect.ServerSession;
import io.afterimage.dialect.SessionLocks;
import io.afterimage.dialect.Watchdog;
import io.afterimage.error.BadRecordException;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.sql.codec.ColumnCodec;
import io.afterimage.sql.syntax.KeysetCondition;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Moves rows in statements of many rows each, kept well within the server's packet size. */
final class MySqlSession extends ServerSession {
  static final int ACCESS_DENIED = 1227;

  private static final int SUBQUERY_OF_MANY_ROWS = 1242;
  private static final int MOST_PARAMETERS = 30_000;

  private static final String DEMANDS_KEYS =
      """
      SHOW VARIABLES WHERE value NOT IN ('', 'OFF') AND variable_name IN (
        'sql_require_primary_key', 'innodb_force_primary_key', 'wsrep_on', 'group_replication_group_name')""";

  private final MySqlDdl ddl;
  private final SessionLocks locks;
  private final long packetBytes;
  private final boolean isMySqlsDriver;

  MySqlSession(MySql database, Watchdog watchdog, ZoneId zone) throws SQLException {
    super(database, watchdog, zone);
    Connection connection = connection();
    // The driver has already chosen how to escape text, so that mode must stay as it is.
    plain()
        .run(
            """
        SET time_zone = '+00:00', innodb_lock_wait_timeout = %1$s, lock_wait_timeout = %1$s,
          group_concat_max_len = GREATEST(@@group_concat_max_len, @@max_allowed_packet),
          sql_mode = CONCAT('STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
            IF(FIND_IN_SET('NO_BACKSLASH_ESCAPES', @@sql_mode), ',NO_BACKSLASH_ESCAPES', ''))"""
                .formatted(Database.LOCK_TIMEOUT.toSeconds()));
    allowWideTables();
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    packetBytes = plain().number("SELECT @@max_allowed_packet");
    ddl = new MySqlDdl(this, !ask(DEMANDS_KEYS, row -> true).isEmpty());
    locks = new MySqlLocks(this, plain().number("SELECT @@wait_timeout"));
    isMySqlsDriver = connection.getMetaData().getDriverName().startsWith("MySQL");
    limitIdleTransactions(Database.IDLE_TIMEOUT);
    connection.setAutoCommit(false);
    watchdog.start();
  }

  /** Strict mode refuses a table of 200 text columns for the largest row that it might get. */
  private void allowWideTables() throws SQLException {
    try {
      plain().run("SET innodb_strict_mode = OFF");
    } catch (SQLException e) {
      // MySQL asks a privilege for this, and most tables can do without.
      if (e.getErrorCode() != ACCESS_DENIED) {
        throw e;
      }
    }
  }

  /** For JSON_TABLE and SKIP LOCKED in MariaDB, and for invisible columns in MySQL. */
  @Override
  protected String oldestVersion() {
    return dialect() instanceof MariaDb ? "10.6" : "8.0.23";
  }

  @Override
  public Ddl ddl() {
    return ddl;
  }

  @Override
  public SessionLocks locks() {
    return locks;
  }

  @Override
  public void allowLongStatements() throws SQLException {
    limitIdleTransactions(Duration.ZERO);
  }

  /** MySQL has only a limit that would also end a task with nothing to write. */
  private void limitIdleTransactions(Duration limit) throws SQLException {
    if (dialect() instanceof MariaDb) {
      plain().run("SET idle_transaction_timeout = " + limit.toSeconds());
    }
  }

  @Override
  protected void startSnapshot() throws SQLException {
    plain().run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    plain().run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  }

  /** MySQL's own driver streams only when it is given this number. */
  @Override
  protected int fetchSize() {
    return isMySqlsDriver ? Integer.MIN_VALUE : super.fetchSize();
  }

  @Override
  public void insert(SqlTable table, List<Row> rows) throws SQLException {
    write(bound(table), "", rows);
  }

  @Override
  public void upsert(SqlTable table, List<Row> rows) throws SQLException {
    BoundTable bound = bound(table);
    try {
      write(bound, bound.sql("upsert", () -> onDuplicateKey(bound)), rows);
    } catch (SQLException e) {
      if (e.getErrorCode() != SUBQUERY_OF_MANY_ROWS) {
        throw e;
      }
      throw new SQLIntegrityConstraintViolationException(
          "Duplicate entry for key other than the primary one of " + bound.name(), "23000", 1062);
    }
  }

  /**
   * The server replaces the row that collides in any unique index. If that row has another key, a
   * subquery of two rows makes the statement fail, as it would on other databases.
   */
  private static String onDuplicateKey(BoundTable table) {
    String first = table.key().get(0).name();
    String sameKey =
        all(table.key(), column -> column.name() + " <=> VALUES(" + column.name() + ")");
    String guard =
        "%1$s = IF(%2$s OR (SELECT 1 UNION ALL SELECT 2), VALUES(%1$s), %1$s)"
            .formatted(first, sameKey);
    return table.values().stream()
        .map(column -> ", %1$s = VALUES(%1$s)".formatted(column.name()))
        .collect(Collectors.joining("", " ON DUPLICATE KEY UPDATE " + guard, ""));
  }

  private void write(BoundTable table, String end, List<Row> rows) throws SQLException {
    String start = table.sql("insert", () -> table.insertInto() + "VALUES ");
    String tuple =
        table.sql(
            "tuple",
            () -> "(" + list(table.columns(), column -> column.codec().bindMarker()) + ")");
    for (int from = 0; from < rows.size(); ) {
      List<@Nullable Object> values = new ArrayList<>();
      int count = encodeSome(table, rows.subList(from, rows.size()), values);
      writing();
      try (PreparedStatement statement =
          prepare(start + String.join(",", Collections.nCopies(count, tuple)) + end)) {
        bindEncoded(statement, values);
        statement.executeUpdate();
      }
      from += count;
    }
  }

  /** Encodes as many of the rows as one statement should carry, and says how many. */
  private int encodeSome(BoundTable table, List<Row> rows, List<@Nullable Object> values) {
    int width = table.columns().size();
    long budget = Math.min(packetBytes / 2, 4 << 20);
    int count = 0;
    for (; count < rows.size() && values.size() < MOST_PARAMETERS; count++) {
      for (BoundColumn column : table.columns()) {
        Object value = column.encode(rows.get(count));
        values.add(value);
        budget -=
            value instanceof String text
                ? 8 + 3L * text.length()
                : value instanceof byte[] bytes ? 16 + 2L * bytes.length : 24;
      }
      if (budget < 0 && count > 0) {
        values.subList(count * width, values.size()).clear();
        break;
      }
    }
    if (budget < 0 && count == 1) {
      refuseIfLargerThanPacket(table, values);
    }
    return count;
  }

  /** The server would hang up, which looks like a fault that a retry could cure. */
  private void refuseIfLargerThanPacket(BoundTable table, List<@Nullable Object> row) {
    long size = 0;
    for (Object value : row) {
      size +=
          value instanceof String text
              ? text.getBytes(StandardCharsets.UTF_8).length
              : value instanceof byte[] bytes ? bytes.length : 0;
    }
    if (size >= packetBytes) {
      throw new BadRecordException(
          "A row for table %s takes %s bytes. Raise the server's max_allowed_packet, which is %s."
              .formatted(table.name(), size, packetBytes));
    }
  }

  @Override
  public void update(SqlTable table, List<Row> rows) throws SQLException {
    BoundTable bound = bound(table);
    List<BoundColumn> columns = new ArrayList<>(bound.values());
    if (rows.isEmpty() || columns.isEmpty()) {
      return;
    }
    String sql =
        "UPDATE %s SET %s WHERE %s"
            .formatted(
                bound.name(),
                list(columns, BoundTable::equalsParameter),
                all(bound.key(), BoundTable::equalsParameter));
    columns.addAll(bound.keyInRow());
    writing();
    try (PreparedStatement statement = prepare(sql)) {
      PreparedStatement batch = statement.unwrap(PreparedStatement.class);
      for (Row row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          ColumnCodec.bindEncoded(batch, i + 1, columns.get(i).encode(row));
        }
        batch.addBatch();
      }
      statement.executeBatch();
    }
  }

  @Override
  public void delete(SqlTable table, List<Row> keys) throws SQLException {
    BoundTable bound = bound(table);
    String sql =
        bound.sql("delete", () -> "DELETE afterimage FROM " + joinedToKeys(bound, "afterimage"));
    for (int from = 0; from < keys.size(); from += MySqlKeys.AT_A_TIME) {
      try (PreparedStatement statement = prepare(sql)) {
        statement.setString(1, MySqlKeys.asJson(bound.key(), keys, from));
        writing();
        statement.executeUpdate();
      }
    }
  }

  @Override
  public void lookup(SqlTable table, List<Row> keys, ObjIntConsumer<Row> found)
      throws SQLException {
    BoundTable bound = bound(table);
    find(bound.sql("lookup", () -> lookupSql(bound)), bound, keys, found);
  }

  @Override
  public void lookupLast(SqlTable table, List<Row> keys, SqlColumn by, ObjIntConsumer<Row> found)
      throws SQLException {
    BoundTable bound = bound(table);
    String column = dialect().quote(by.name());
    find(bound.sql("last " + column, () -> lookupLastSql(bound, column)), bound, keys, found);
  }

  private static String lookupSql(BoundTable table) {
    return "SELECT "
        + table.selectList()
        + ", u.n FROM "
        + joinedToKeys(table, "t")
        + table.andLive();
  }

  private static String lookupLastSql(BoundTable table, String by) {
    return "%1$s AND t.%2$s = (SELECT l.%2$s FROM %3$s l WHERE %4$s ORDER BY %5$s, l.%2$s DESC LIMIT 1)"
        .formatted(
            lookupSql(table),
            by,
            table.name(),
            MySqlKeys.match("l", table.key()),
            list(table.key(), column -> "l." + column.name() + " DESC"));
  }

  private static String joinedToKeys(BoundTable table, String alias) {
    List<BoundColumn> key = table.key();
    return "%s STRAIGHT_JOIN %s %s ON %s"
        .formatted(MySqlKeys.asTable(key), table.name(), alias, MySqlKeys.match(alias, key));
  }

  private void find(String sql, BoundTable table, List<Row> keys, ObjIntConsumer<Row> found)
      throws SQLException {
    for (int from = 0; from < keys.size(); from += MySqlKeys.AT_A_TIME) {
      try (PreparedStatement statement = prepare(sql)) {
        statement.setString(1, MySqlKeys.asJson(table.key(), keys, from));
        table.readFound(statement.executeQuery(), 1 - from, found);
      }
    }
  }

  /** The column's own collation, by which an index goes, may hold different texts equal. */
  @Override
  protected List<String> isIdentical(BoundColumn column) {
    SqlColumn declared = column.codec().column();
    if (column.codec().columnType().kind() != Kind.TEXT || declared.sqlType().startsWith("char")) {
      return super.isIdentical(column);
    }
    String exactly =
        "CAST(CONVERT(" + column.name() + " USING utf8mb4) AS BINARY) = CAST(? AS BINARY)";
    return ddl.isSearchable(declared)
        ? List.of(BoundTable.equalsParameter(column), exactly)
        : List.of(exactly);
  }

  @Override
  protected String deleteAtMost(String table, String where, int rows) {
    return "DELETE FROM " + table + " WHERE " + where + " LIMIT " + rows;
  }

  /** An ENUM sorts by its index in the list, but compares as text. */
  @Override
  protected String sortable(BoundColumn column) {
    String value = super.sortable(column);
    return column.codec().column().sqlType().startsWith("enum") ? "CONCAT(" + value + ")" : value;
  }

  @Override
  protected KeysetCondition pageAfter(List<String> columns, List<String> markers) {
    return KeysetCondition.byColumn(columns, markers);
  }

  /** The planner's figure follows the table's growth, while stored statistics can be days old. */
  @Override
  public OptionalLong estimateRows(TableName table) throws SQLException {
    String explain = "EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM " + dialect().quote(table);
    try (Statement statement = connection().createStatement();
        ResultSet plan = statement.executeQuery(explain)) {
      return plan.next() ? OptionalLong.of(plan.getLong("rows")) : OptionalLong.empty();
    }
  }
}
