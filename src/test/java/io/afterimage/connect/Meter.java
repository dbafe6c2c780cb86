package io.afterimage.connect;

import io.afterimage.sql.Session;
import io.afterimage.testkit.SessionOpener;
import io.afterimage.types.Bytes;
import io.afterimage.types.Row;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConnection;

/** Counts what sinks ask of their database. One of them writes at a time. */
final class Meter {
  private static final int STEPS_PER_CALL = 100;

  long statements;
  long rowsRead;

  /** The instructions of SQLite's virtual machine, which also show the scans that give no row. */
  long steps;

  /** The most text and binary data that one statement carried, in either direction. */
  long mostBytes;

  private long bytes;

  SessionOpener opener() {
    Tap tap = this::count;
    return options -> {
      Session session = tap.opener().open(options);
      if (session.connection() instanceof SQLiteConnection sqlite) {
        ProgressHandler.setHandler(
            sqlite,
            STEPS_PER_CALL,
            new ProgressHandler() {
              @Override
              protected int progress() {
                steps += STEPS_PER_CALL;
                return 0;
              }
            });
      }
      return session;
    };
  }

  void reset() {
    statements = 0;
    rowsRead = 0;
    steps = 0;
    mostBytes = 0;
  }

  @SuppressWarnings("unchecked")
  private Object count(String method, Object[] arguments, Tap.RealCall call) throws Exception {
    if (!Tap.isStep(method)) {
      return call.proceed();
    }
    statements++;
    bytes = 0;
    if (method.startsWith("lookup")) {
      ObjIntConsumer<Row> found = (ObjIntConsumer<Row>) arguments[arguments.length - 1];
      arguments[arguments.length - 1] =
          (ObjIntConsumer<Row>)
              (row, i) -> {
                read(row);
                found.accept(row, i);
              };
    } else if (List.of("insert", "upsert", "update").contains(method)) {
      ((List<Row>) arguments[1]).forEach(this::weigh);
    }
    Object result = call.proceed();
    if (result instanceof List<?> rows) {
      rows.forEach(row -> read((Row) row));
    }
    mostBytes = Math.max(mostBytes, bytes);
    return result;
  }

  private void read(Row row) {
    rowsRead++;
    weigh(row);
  }

  private void weigh(Row row) {
    for (Object value : row.toArray()) {
      bytes +=
          value instanceof String text
              ? text.length()
              : value instanceof Bytes binary ? binary.array().length : 0;
    }
  }

  @Override
  public String toString() {
    return "%,d statements, %,d rows read, %,d steps".formatted(statements, rowsRead, steps);
  }
}
