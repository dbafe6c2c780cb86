package io.afterimage.status;

import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A suspicion against a table, with a few of the keys that it is about. */
public record SuspectReport(Layout layout, SuspectSummary summary, List<Row> keys) {

  /** Those among the suspicions that are against this table, each with up to so many keys. */
  public static List<SuspectReport> of(
      Session session, Layout layout, List<SuspectSummary> all, int keys) throws SQLException {
    List<SuspectReport> found = new ArrayList<>();
    for (SuspectSummary summary : all) {
      if (summary.table().equals(layout.name())) {
        found.add(new SuspectReport(layout, summary, summary.keys(session, layout, keys)));
      }
    }
    return found;
  }
}
