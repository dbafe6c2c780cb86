package io.afterimage.status;

import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A suspicion against a table, with a few of the keys that it is about. */
public record SuspectReport(Layout layout, SuspectSummary suspicion, List<Row> keys) {

  /** Those among the suspicions that are against this table, each with up to so many keys. */
  public static List<SuspectReport> of(
      Session session, Layout layout, List<SuspectSummary> all, int keys) throws SQLException {
    List<SuspectReport> found = new ArrayList<>();
    for (SuspectSummary suspicion : all) {
      if (suspicion.table().equals(layout.name())) {
        found.add(new SuspectReport(layout, suspicion, suspicion.keys(session, layout, keys)));
      }
    }
    return found;
  }
}
