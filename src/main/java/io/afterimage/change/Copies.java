package io.afterimage.change;

import io.afterimage.change.Derivation.Carrier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a table with no key that share one position and one row. PostgreSQL's COPY gives
 * identical rows one position, so a record that looks like an entry may be another row or the same
 * one sent again. Within one run of the source connector another record is another row, while a new
 * run sends the same rows again: each entry stands for at most one record of each run.
 */
public final class Copies {
  /**
   * What became of a change.
   *
   * @param entry to be written: a new one, or an old one that now stands for one more record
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
    Carrier carrier =
        new Carrier(Objects.hashCode(delivery.run()), delivery.partition(), delivery.offset());
    int unclaimed = -1;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      List<Carrier> carriers = entry.derivation().carriers();
      if (entry.position().epoch() != rules.epoch()
          && !entry.stamp().sameCommitTime(change.stamp())) {
        continue;
      }
      if (!shared || carriers.contains(carrier)) {
        return new Match(Arrival.REPEAT, null);
      }
      if (unclaimed < 0 && carriers.stream().noneMatch(other -> other.run() == carrier.run())) {
        unclaimed = i;
      }
    }
    if (unclaimed >= 0) {
      Entry old = entries.get(unclaimed);
      List<Carrier> carriers = new ArrayList<>(old.derivation().carriers());
      carriers.add(carrier);
      entries.set(
          unclaimed,
          old.with(
              old.beforeOrigin(),
              old.before(),
              old.after(),
              old.derivation().withCarriers(carriers)));
      return new Match(Arrival.REPEAT, entries.get(unclaimed));
    }
    Entry entry = entryOf(change, origin, shared ? List.of(carrier) : List.of(), rules);
    entries.add(entry);
    Cut cut = rules.cutEnding(entry);
    boolean restarted = cut != null && Restarts.outdates(change, cut.stamp());
    return new Match(restarted ? Arrival.RESTARTED : Arrival.NEW, entry);
  }

  private Entry entryOf(Change change, int origin, List<Carrier> carriers, TableRules rules) {
    Position position =
        Position.of(rules.epoch(), 0).then(change.rank()).then(Position.of(entries.size()));
    // With no key the before-image is all that names the row, however blank it looks.
    Entry sent = Images.entryOf(change.withHints(Set.of()), origin, position, rules);
    Entry entry = Images.complete(sent, null, true, sent.before(), rules);
    return entry.with(
        entry.beforeOrigin(),
        entry.before(),
        entry.after(),
        entry.derivation().withCarriers(carriers));
  }
}
