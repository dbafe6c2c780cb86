package io.afterimage.inspect;

import io.afterimage.schema.Layout;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.BagLog;
import io.afterimage.store.KeyedDrift;
import io.afterimage.store.StoredTable;
import io.afterimage.store.WriteOptions;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Checks tables against their own logs. Use it within one snapshot. */
public final class Verifier {
  private final int limit;
  private final LongConsumer progress;

  /**
   * A verifier.
   *
   * @param limit how many of each check's findings are kept to be shown
   * @param progress told of each further number of rows that were looked at
   */
  public Verifier(int limit, LongConsumer progress) {
    this.limit = limit;
    this.progress = progress;
  }

  /** Whether the state is the reduction of the log. */
  public Findings state(StoredTable table) throws SQLException {
    Layout layout = table.layout();
    Findings findings = new Findings(layout, Findings.Check.STATE, limit);
    for (SqlTable needed : List.of(layout.log(), layout.state())) {
      Optional<String> lack = table.lack(needed);
      if (lack.isPresent()) {
        return findings.stoppedBy(lack.get());
      }
    }
    if (!layout.keepsHistory()) {
      findings.note("with no changelog, only which keys have a row is checked");
    }
    if (table.progress().mode() == WriteOptions.Mode.UPDATE && table.hasKey()) {
      findings.note("under insert.mode=update, a missing row is no damage");
    }
    if (table.hasKey()) {
      compareKeys(table, findings);
    } else {
      new BagLog(table).differences(counting(findings), findings::add);
    }
    return findings;
  }

  private void compareKeys(StoredTable table, Findings findings) throws SQLException {
    KeyedDrift drift = new KeyedDrift(table);
    table.forEachPageOfKeys(
        table.layout().state(),
        keys -> {
          drift.extra(keys).forEach(findings::add);
          progress.accept(keys.size());
        });
    table.forEachPageOfKeys(
        table.layout().log(),
        keys -> {
          drift.missingOrWrong(keys).forEach(findings::add);
          counting(findings).accept(keys.size());
        });
  }

  /** Whether each change starts where the one before it ended. Empty where there is no chain. */
  public Optional<Findings> chain(StoredTable table) throws SQLException {
    Layout layout = table.layout();
    if (!table.hasKey() || !layout.keepsHistory() || table.lack(layout.log()).isPresent()) {
      return Optional.empty();
    }
    Findings findings = new Findings(layout, Findings.Check.CHAIN, limit);
    ImageChain chain = new ImageChain(table, findings);
    table.forEachEntry(
        logged -> {
          chain.add(logged);
          progress.accept(1);
        });
    return Optional.of(findings);
  }

  private LongConsumer counting(Findings findings) {
    return progress.andThen(findings::checked);
  }
}
