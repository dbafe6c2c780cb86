package io.afterimage.inspect;

import io.afterimage.change.Row;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import io.afterimage.store.SuspectSummary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A suspicion against a table, with a few of the keys that it is about. */
public record SuspectReport(Layout layout, SuspectSummary suspicion, List<Row> keys) {

  /** Those among the suspicions that are against this table, each with up to so many keys. */
  static List<SuspectReport> of(Session session, Layout layout, List<SuspectSummary> all, int keys)
      throws SQLException {
    List<SuspectReport> found = new ArrayList<>();
    for (SuspectSummary suspicion : all) {
      if (suspicion.table().equals(layout.name())) {
        found.add(new SuspectReport(layout, suspicion, suspicion.keys(session, layout, keys)));
      }
    }
    return found;
  }
}
