package io.afterimage.connect;

import static io.afterimage.connect.Parcel.pending;

import io.afterimage.store.PositionRestartException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lands as much of a batch as the database will take. A refused batch is split by table, and then
 * halved until the records to blame stand alone. Each key's records stay together for as long as
 * possible, since only their reduction need satisfy the constraints, and they never overtake each
 * other.
 */
final class Sieve {
  /** Writes parcels in one transaction, and marks them as done. */
  @FunctionalInterface
  interface Target {
    void write(List<Parcel> parcels) throws Refusal, InterruptedException;
  }

  private final Target target;
  private final DeadLetters deadLetters;
  private final ParkedTables parked;
  private int orphansLeft;

  Sieve(Target target, DeadLetters deadLetters, ParkedTables parked) {
    this.target = target;
    this.deadLetters = deadLetters;
    this.parked = parked;
  }

  /**
   * Writes the batch. What is not done afterwards breaks a unique or foreign key, waits behind such
   * a record, was not reached, or is of a table that is now parked.
   *
   * @param mostOrphans the search in a table ends at that many records which break such a key
   */
  void land(List<Parcel> batch, int mostOrphans) throws InterruptedException {
    List<Parcel> parcels = pending(batch);
    if (parcels.isEmpty()) {
      return;
    }
    String first = parcels.get(0).table;
    if (parcels.stream().allMatch(parcel -> parcel.table.equals(first))) {
      landTable(parcels, mostOrphans);
    } else if (!landsWhole(parcels)) {
      // The tables that are sound go first, since the others' rows may point to theirs.
      List<List<Parcel>> tables = groups(parcels, parcel -> parcel.table);
      for (List<Parcel> table : tables) {
        landTable(table, 0);
      }
      for (List<Parcel> table : mostOrphans == 0 ? List.<List<Parcel>>of() : tables) {
        landTable(table, mostOrphans);
      }
    }
  }

  /** Sets a record aside, or parks its table, or throws. */
  void reject(Parcel parcel, String cause) {
    try {
      deadLetters.refused(parcel, cause);
    } catch (TableFault fault) {
      parked.park(parcel.table, fault, 0);
    }
  }

  private boolean landsWhole(List<Parcel> parcels) throws InterruptedException {
    try {
      return write(parcels) == null;
    } catch (TableFault fault) {
      parked.requireTolerable(fault);
      return false;
    }
  }

  private void landTable(List<Parcel> parcels, int mostOrphans) throws InterruptedException {
    String table = parcels.get(0).table;
    if (parked.holds(table)) {
      return;
    }
    long start = System.nanoTime();
    try {
      Refusal refusal = write(parcels);
      if (refusal != null) {
        orphansLeft = mostOrphans;
        sift(groups(pending(parcels), Parcel::subject), refusal);
      }
    } catch (TableFault fault) {
      parked.park(table, fault, System.nanoTime() - start);
    }
  }

  /** Takes groups that were refused together. */
  private void sift(List<List<Parcel>> groups, Refusal refusal) throws InterruptedException {
    if (orphansLeft <= 0 || groups.isEmpty()) {
      return;
    }
    if (groups.size() == 1) {
      siftInOrder(groups.get(0), refusal);
      return;
    }
    for (List<List<Parcel>> half : halves(groups)) {
      Refusal own = write(half.stream().flatMap(List::stream).toList());
      if (own != null) {
        sift(half, own);
      }
    }
  }

  /** Says whether all are done, or one is stuck and holds up the rest. */
  private boolean siftInOrder(List<Parcel> parcels, Refusal refusal) throws InterruptedException {
    if (parcels.size() == 1) {
      return blame(parcels.get(0), refusal);
    }
    for (List<Parcel> half : halves(parcels)) {
      Refusal own = write(half);
      if (own != null && !siftInOrder(half, own)) {
        return false;
      }
    }
    return true;
  }

  private boolean blame(Parcel parcel, Refusal refusal) {
    String cause = String.valueOf(refusal.getMessage());
    if (refusal.mayPass) {
      orphansLeft--;
      parcel.refusal = cause;
      parcel.backoff().failed(0);
    } else if (!parcel.done) {
      deadLetters.refused(parcel, cause);
    }
    return parcel.done;
  }

  private @Nullable Refusal write(List<Parcel> parcels) throws InterruptedException {
    for (Parcel parcel : parcels) {
      if (parcel.unreadable != null && !parcel.done) {
        throw faultAt(parcel, parcels, parcel.unreadable);
      }
    }
    try {
      target.write(parcels);
      return null;
    } catch (Refusal refusal) {
      return refusal;
    } catch (PositionRestartException e) {
      // What came before belongs to the old epoch, and must not be read again under the new one.
      Parcel first =
          parcels.stream()
              .filter(parcel -> parcel.delivery.equals(e.delivery()))
              .findFirst()
              .orElse(parcels.get(0));
      throw faultAt(first, parcels, e.getMessage());
    }
  }

  /** Lands what came before the record that nothing can get past. */
  private TableFault faultAt(Parcel culprit, List<Parcel> parcels, @Nullable String cause)
      throws InterruptedException {
    land(parcels.subList(0, parcels.indexOf(culprit)), Integer.MAX_VALUE);
    return new TableFault(cause);
  }

  private static <T> List<List<T>> halves(List<T> all) {
    return List.of(all.subList(0, all.size() / 2), all.subList(all.size() / 2, all.size()));
  }

  private static List<List<Parcel>> groups(List<Parcel> parcels, Function<Parcel, Object> by) {
    Map<Object, List<Parcel>> groups = new LinkedHashMap<>();
    parcels.forEach(p -> groups.computeIfAbsent(by.apply(p), key -> new ArrayList<>()).add(p));
    return List.copyOf(groups.values());
  }
}
