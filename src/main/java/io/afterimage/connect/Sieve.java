package io.afterimage.connect;

import io.afterimage.change.Event;
import io.afterimage.store.PositionRestartException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Lands as much of a batch as the database will take. A refused batch is halved until the records
 * to blame stand alone. Each key's records stay together for as long as possible, since only their
 * reduction need satisfy the constraints, and they never overtake each other.
 */
final class Sieve {
  /** Writes events in one transaction. */
  @FunctionalInterface
  interface Target {
    void write(List<Event> events) throws Refusal, InterruptedException;
  }

  private final Target target;
  private final BiConsumer<Parcel, String> reject;

  /**
   * Makes a sieve.
   *
   * @param reject sets a record aside, or throws
   */
  Sieve(Target target, BiConsumer<Parcel, String> reject) {
    this.target = target;
    this.reject = reject;
  }

  /**
   * Writes the batch.
   *
   * @param hopeless whether a record that breaks a unique or foreign key has waited long enough
   * @return the records that wait for others to come, in order of arrival
   */
  List<Parcel> land(List<Parcel> batch, Predicate<Parcel> hopeless) throws InterruptedException {
    if (write(batch) == null) {
      return List.of();
    }
    List<Parcel> left = batch;
    while (true) {
      Map<Parcel, String> stuck = new LinkedHashMap<>();
      landGroups(bySubject(left), stuck);
      int before = left.size();
      left = pending(left);
      if (left.size() == before) {
        stuck.keySet().removeIf(hopeless.negate());
        stuck.forEach(this::setAside);
        left = pending(left);
      }
      if (left.isEmpty() || left.size() == before) {
        return left;
      }
    }
  }

  private void landGroups(List<List<Parcel>> groups, Map<Parcel, String> stuck)
      throws InterruptedException {
    if (groups.size() == 1) {
      landInOrder(groups.get(0), stuck);
    } else if (write(groups.stream().flatMap(List::stream).toList()) != null) {
      landGroups(groups.subList(0, groups.size() / 2), stuck);
      landGroups(groups.subList(groups.size() / 2, groups.size()), stuck);
    }
  }

  /** Says whether all are done, or one is stuck and holds up the rest. */
  private boolean landInOrder(List<Parcel> parcels, Map<Parcel, String> stuck)
      throws InterruptedException {
    Refusal refusal = write(parcels);
    if (refusal == null) {
      return true;
    }
    if (parcels.size() > 1) {
      return landInOrder(parcels.subList(0, parcels.size() / 2), stuck)
          && landInOrder(parcels.subList(parcels.size() / 2, parcels.size()), stuck);
    }
    Parcel parcel = parcels.get(0);
    String cause = String.valueOf(refusal.getMessage());
    if (!refusal.mayPass) {
      setAside(parcel, cause);
      return true;
    }
    if (parcel.refusedAt == null) {
      parcel.refusedAt = System.nanoTime();
    }
    stuck.put(parcel, cause);
    return false;
  }

  private @Nullable Refusal write(List<Parcel> parcels) throws InterruptedException {
    List<Event> events = new ArrayList<>(parcels.size());
    for (Parcel parcel : parcels) {
      events.addAll(parcel.events);
    }
    try {
      target.write(events);
    } catch (Refusal refusal) {
      return refusal;
    } catch (PositionRestartException e) {
      // What came before belongs to the old epoch, and must not be read again under the new one.
      List<Parcel> earlier =
          parcels.stream().takeWhile(parcel -> !parcel.delivery.equals(e.delivery())).toList();
      if (!earlier.isEmpty() && earlier.size() < parcels.size()) {
        land(earlier, parcel -> false);
      }
      throw new ConnectException(e.getMessage());
    }
    for (Parcel parcel : parcels) {
      parcel.done = true;
    }
    return null;
  }

  private void setAside(Parcel parcel, String cause) {
    reject.accept(parcel, cause);
    parcel.done = true;
  }

  private static List<List<Parcel>> bySubject(List<Parcel> parcels) {
    Map<Object, List<Parcel>> groups = new LinkedHashMap<>();
    parcels.forEach(p -> groups.computeIfAbsent(p.subject(), subject -> new ArrayList<>()).add(p));
    return List.copyOf(groups.values());
  }

  private static List<Parcel> pending(List<Parcel> parcels) {
    return parcels.stream().filter(parcel -> !parcel.done).toList();
  }
}
