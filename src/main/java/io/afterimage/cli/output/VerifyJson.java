package io.afterimage.cli.output;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.cli.output.SuspectFormat.SuspectJson;
import io.afterimage.status.SuspectReport;
import io.afterimage.store.table.RowDifference;
import io.afterimage.store.table.RowDifference.Way;
import io.afterimage.verify.Findings;
import io.afterimage.verify.Verification;
import io.afterimage.views.ViewCheck;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What verify found, for scripts. Every field is always there. */
public record VerifyJson(
    boolean ok, List<CheckJson> checks, List<ViewJson> views, List<String> droppedViews) {

  public static VerifyJson of(Verification result) {
    return new VerifyJson(
        result.isSound(),
        result.checks().stream().map(CheckJson::of).toList(),
        result.views().checks().stream().map(ViewJson::of).toList(),
        result.views().dropped());
  }

  record CheckJson(
      String table,
      String check,
      boolean ok,
      @Nullable String error,
      long checked,
      long missing,
      long extra,
      long different,
      long gaps,
      long suspects,
      List<FindingJson> findings,
      List<String> notes) {

    static CheckJson of(Findings findings) {
      return new CheckJson(
          findings.layout().name(),
          findings.check().label(),
          findings.isSound(),
          findings.obstacle().orElse(null),
          findings.checked(),
          findings.count(Way.MISSING),
          findings.count(Way.EXTRA),
          findings.count(Way.DIFFERENT),
          findings.gapCount(),
          findings.suspectCount(),
          list(findings),
          findings.notes());
    }

    private static List<FindingJson> list(Findings findings) {
      RowFormat identity = RowFormat.ofIdentity(findings.layout());
      List<FindingJson> listed = new ArrayList<>();
      for (RowDifference difference : findings.differences()) {
        listed.add(
            new DifferenceJson(
                difference.way().label(),
                identity.json(difference.id()),
                difference.copies(),
                findings.names(difference.columns())));
      }
      for (Findings.Gap gap : findings.gaps()) {
        listed.add(
            new GapJson(
                "gap",
                identity.json(gap.key()),
                gap.previous().text(),
                gap.next().text(),
                findings.names(gap.columns())));
      }
      for (SuspectReport report : findings.suspects()) {
        listed.add(new SuspectFindingJson("suspect", SuspectJson.of(report)));
      }
      return listed;
    }
  }

  /** Scripts tell the forms apart by {@code kind}. */
  sealed interface FindingJson {}

  record DifferenceJson(String kind, ObjectNode key, long copies, List<String> columns)
      implements FindingJson {}

  record GapJson(
      String kind, ObjectNode key, String previousPosition, String position, List<String> columns)
      implements FindingJson {}

  record SuspectFindingJson(String kind, @JsonUnwrapped SuspectJson suspect)
      implements FindingJson {}

  record ViewJson(String view, boolean ok, boolean checked, long missing, long extra) {
    static ViewJson of(ViewCheck view) {
      return new ViewJson(view.name(), !view.differs(), view.kept(), view.missing(), view.extra());
    }
  }
}
