package io.afterimage.store.table;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SuspectMarksTest {
  /** Every batch asks, so a table with no marks must cost nothing for each row. */
  @Test
  void keysAreNotListedWhileTheTableHasNoMarks() throws SQLException {
    try (TestDatabase db = Engine.SQLITE.create();
        TestStore store = new TestStore(db)) {
      store.write(Stream.of(create(1, row("id", 1L))));
      TableLayout layout = Catalog.read(store.session).layouts().get(0);
      Iterator<Row> keys = List.of(Row.of(1L)).iterator();

      new SuspectMarks(store.session, layout).ofKeys(Stream.generate(keys::next).limit(1));

      assertThat(keys).hasNext();
    }
  }
}
