package io.afterimage.schema;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.RowSchema;
import io.afterimage.dialect.Sessions;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.Layout;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Schemas;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/** A fresh database with a catalog, and the least that stands in for a task that writes to it. */
final class CatalogFixture implements AutoCloseable {
  static final SchemaOptions NO_DDL = options(false, true, false);
  static final SchemaOptions NO_CHANGELOG = options(true, false, false);
  static final SchemaOptions VIEWS = options(true, true, true);

  final TestDatabase db;
  final Session session;
  Catalog catalog;
  private long position;

  CatalogFixture(Engine engine) throws SQLException {
    this(engine, SchemaOptions.DEFAULTS);
  }

  CatalogFixture(Engine engine, SchemaOptions options) throws SQLException {
    db = engine.create();
    session = connect(db.url());
    catalog = Catalog.open(session, options);
  }

  static Session connect(String url) throws SQLException {
    return Sessions.open(new ConnectionOptions(url, null, null, ZoneOffset.UTC, true));
  }

  private static SchemaOptions options(boolean ddl, boolean changelog, boolean views) {
    return new SchemaOptions(
        ddl, ddl, changelog, "${collection}_changelog", views, false, SchemaOptions.TableStyle.OWN);
  }

  void restart(SchemaOptions options) throws SQLException {
    catalog = Catalog.open(session, options);
  }

  Layout prepare(RowSchema... schemas) throws SQLException {
    return prepare("t", schemas);
  }

  Layout prepare(String table, RowSchema... schemas) throws SQLException {
    catalog.prepare(table, List.of(schemas));
    return layout(table);
  }

  Layout layout(String table) throws SQLException {
    session.begin();
    Layout layout = catalog.lock(List.of(table)).get(table);
    session.commit();
    return requireNonNull(layout);
  }

  /** Writes a new row of table {@code t} to the state and to the log. */
  Layout insert(RowSchema schema, @Nullable Object... values) throws SQLException {
    return insert(prepare(schema), schema, values);
  }

  Layout insert(Layout layout, RowSchema schema, @Nullable Object... values) throws SQLException {
    Change change = layout.project(Schemas.create(schema, values));
    @Nullable Object[] row = requireNonNull(change.after()).toArray();
    for (int i = 0; i < row.length; i++) {
      row[i] = row[i] == Missing.ABSENT ? layout.columns().get(i).defaultValue() : row[i];
    }
    int keySize = layout.log().key().size();
    @Nullable Object[] entry = new Object[layout.log().columns().size()];
    for (int i = 0; i < keySize; i++) {
      entry[i] = change.key().size() == 0 ? "change " + position : change.key().get(i);
    }
    entry[keySize + ChangelogColumn.POSITION.ordinal()] = Position.of(0, 0, ++position).text();
    entry[keySize + ChangelogColumn.OP.ordinal()] = "c";
    entry[keySize + ChangelogColumn.ORIGIN_ID.ordinal()] = 0L;
    int[] indexes = layout.valueColumns();
    for (int i = 0; layout.keepsHistory() && i < indexes.length; i++) {
      entry[entry.length - indexes.length + i] = row[indexes[i]];
    }
    session.begin();
    session.insert(layout.state(), List.of(new Row(row)));
    session.insert(layout.log(), List.of(new Row(entry)));
    session.commit();
    return layout;
  }

  /** The state's rows in key order, as the product reads them. */
  List<Row> state(Layout layout) throws SQLException {
    session.beginSnapshot();
    List<Row> rows = new ArrayList<>(session.page(layout.state(), null, 100));
    session.rollback();
    return rows;
  }

  ExistingTable inspect(String table) throws SQLException {
    try {
      return session.ddl().inspect(new TableName(null, table)).orElseThrow();
    } finally {
      session.rollback();
    }
  }

  List<String> columns(String table) throws SQLException {
    return inspect(table).columns().stream().map(ExistingColumn::name).toList();
  }

  /** Expects a stop, runs the SQL in its message as an operator would, and gives the message. */
  String obey(ThrowingCallable call) {
    OperatorException stop = catchThrowableOfType(OperatorException.class, call);
    String message = requireNonNull(requireNonNull(stop, "no stop").getMessage());
    db.execute(message.substring(message.indexOf('\n') + 1, message.length() - 1).split(";\n"));
    return message;
  }

  @Override
  public void close() {
    session.close();
    db.close();
  }
}
