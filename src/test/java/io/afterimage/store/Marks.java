package io.afterimage.store;

import io.afterimage.change.entry.Suspect;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.TypedRows;
import io.afterimage.store.table.SuspectMarks;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.types.Bytes;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import java.sql.SQLException;
import java.util.List;

/** Stores suspect marks as some other task would have. */
public final class Marks {
  private Marks() {}

  /** Marks each of these keys of a table whose key is one number, or with none the whole table. */
  public static void raise(
      TestDatabase database, String table, Suspect.Reason reason, String column, long... keys)
      throws SQLException {
    try (Session session = database.openSession()) {
      Catalog catalog = Catalog.read(session);
      session.begin();
      TableLayout layout = catalog.lock(List.of(table)).get(table);
      if (keys.length == 0) {
        new SuspectMarks(session, layout).raise(reason, column);
      }
      for (long key : keys) {
        Bytes packed = RowSerializer.pack(new TypedRows(layout).wrap(Row.of(key)));
        session.insert(
            new Bookkeeping(session.dialect()).suspects(),
            List.of(Row.of(table, "key" + key, reason.label(), column, packed, "", "", 0L, 0L)));
      }
      session.commit();
    }
  }
}
