package io.afterimage.change;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a table with no key that share one position and one row. PostgreSQL's COPY gives
 * identical rows one position, so a record that looks like an entry may be another row or the same
 * one sent again. Each entry remembers the record that last stood for it: within one run of the
 * source connector another record is another row, and a new run sends the same rows again.
 */
public final class Copies {
  /**
   * What became of a change.
   *
   * @param entry to be written: a new one, or an old one that now has another record
   */
  public record Match(Arrival arrival, @Nullable Entry entry) {
    public boolean isNew() {
      return arrival != Arrival.REPEAT;
    }
  }

  private final List<Entry> entries = new ArrayList<>(1);

  public void add(Entry stored) {
    entries.add(stored);
  }

  public Match match(Change change, int origin, TableRules rules) {
    boolean shared = change.op() == Op.CREATE && change.position().mayBeShared();
    Delivery delivery = change.delivery();
    int earlierRun = -1;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      if (entry.position().epoch() != rules.epoch()
          && !entry.stamp().sameCommitTime(change.stamp())) {
        continue;
      }
      Derivation.Carrier carrier = entry.derivation().carrier();
      if (!shared
          || carrier == null
          || (carrier.partition() == delivery.partition()
              && Objects.equals(entry.offset(), delivery.offset()))) {
        return new Match(Arrival.REPEAT, null);
      }
      if (earlierRun < 0 && carrier.run() != carrierOf(delivery).run()) {
        earlierRun = i;
      }
    }
    if (earlierRun >= 0) {
      Entry claimed = entryOf(change, origin, entries.get(earlierRun).position(), shared, rules);
      entries.set(earlierRun, claimed);
      return new Match(Arrival.REPEAT, claimed);
    }
    Position position =
        Position.of(rules.epoch(), 0).then(change.rank()).then(Position.of(entries.size()));
    Entry entry = entryOf(change, origin, position, shared, rules);
    entries.add(entry);
    Cut cut = rules.cutEnding(entry);
    boolean restarted = cut != null && Restarts.outdates(change, cut.stamp());
    return new Match(restarted ? Arrival.RESTARTED : Arrival.NEW, entry);
  }

  private static Entry entryOf(
      Change change, int origin, Position position, boolean shared, TableRules rules) {
    // With no key the before-image is all that names the row, however blank it looks.
    Entry sent = Images.entryOf(change.withHints(Set.of()), origin, position, rules);
    Entry entry = Images.complete(sent, null, true, sent.before(), rules);
    return shared
        ? entry.carriedBy(change.delivery().offset(), carrierOf(change.delivery()))
        : entry;
  }

  private static Derivation.Carrier carrierOf(Delivery delivery) {
    return new Derivation.Carrier(delivery.partition(), Objects.hashCode(delivery.run()));
  }
}
