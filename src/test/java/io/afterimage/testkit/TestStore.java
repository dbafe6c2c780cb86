package io.afterimage.testkit;

import io.afterimage.change.Change;
import io.afterimage.dialect.Sessions;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.Catalogs;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.store.Store;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.types.Bytes;
import io.afterimage.views.ViewCheck;
import io.afterimage.views.Views;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import org.sqlite.ProgressHandler;

/** What one task holds: a session and a store, here with views. */
public final class TestStore implements AutoCloseable {
  private static final int ATTEMPTS = 20;

  public final Session session;
  private final Catalog catalog;
  public final Store store;

  public TestStore(TestDatabase database, Map<String, String> views) throws SQLException {
    this(database, Views.of(views));
  }

  public TestStore(TestDatabase database, Views views) throws SQLException {
    this(database, views, SchemaOptions.DEFAULTS, WriteOptions.DEFAULTS);
  }

  public TestStore(TestDatabase database, Views views, SchemaOptions schema, WriteOptions options)
      throws SQLException {
    session =
        Sessions.open(new ConnectionOptions(database.url(), null, null, ZoneOffset.UTC, true));
    try {
      catalog = Catalogs.open(session, schema);
      store = Store.open(session, catalog, options, views);
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  public void write(Change... changes) throws SQLException {
    write(List.of(changes));
  }

  /** Writes a batch, again after a transient error, as a task does. */
  public void write(List<Change> changes) throws SQLException {
    for (int attempt = 1; ; attempt++) {
      try {
        store.write(changes);
        return;
      } catch (SQLException e) {
        if (attempt == ATTEMPTS || session.dialect().classify(e) != ErrorKind.TRANSIENT) {
          throw e;
        }
      }
    }
  }

  public List<ViewCheck> check() throws SQLException {
    session.beginSnapshot();
    try {
      return Views.check(session, catalog);
    } finally {
      session.rollback();
    }
  }

  /** The query's rows as text, with numbers to twelve digits whatever their type. */
  public List<String> lines(String sql) throws SQLException {
    session.beginSnapshot();
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> lines = new ArrayList<>();
      while (result.next()) {
        StringJoiner line = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          line.add(text(result.getObject(column)));
        }
        lines.add(line.toString());
      }
      return lines;
    } finally {
      session.rollback();
    }
  }

  /** The rows that the database reads meanwhile. SQLite counts instructions, taken ten to a row. */
  public long effort(SqlRunnable work) throws SQLException {
    if (!session.dialect().name().equals("SQLite")) {
      long before = rowsRead();
      work.run();
      return rowsRead() - before;
    }
    AtomicLong steps = new AtomicLong();
    ProgressHandler.setHandler(
        session.connection(),
        10,
        new ProgressHandler() {
          @Override
          protected int progress() {
            steps.incrementAndGet();
            return 0;
          }
        });
    work.run();
    ProgressHandler.clearHandler(session.connection());
    return steps.get();
  }

  private long rowsRead() throws SQLException {
    String counters = "SHOW SESSION STATUS LIKE 'Handler_read%'";
    if (session.dialect().name().equals("PostgreSQL")) {
      lines("SELECT pg_stat_force_next_flush()");
      counters =
          "SELECT relname, seq_tup_read + COALESCE(idx_tup_fetch, 0) FROM pg_stat_user_tables";
    }
    return lines(counters).stream()
        .mapToLong(l -> Long.parseLong(l.substring(l.indexOf('|') + 1)))
        .sum();
  }

  private static String text(Object value) {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(number.toString(), new MathContext(12))
          .stripTrailingZeros()
          .toPlainString();
    }
    return value instanceof byte[] bytes ? new Bytes(bytes).toString() : String.valueOf(value);
  }

  @Override
  public void close() {
    session.close();
  }
}
