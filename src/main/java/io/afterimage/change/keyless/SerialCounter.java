package io.afterimage.change.keyless;

import static java.util.Comparator.comparingLong;

import io.afterimage.change.entry.DeliveredRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Counts the changes behind identical records that have serials. After a restart within a
 * transaction Debezium either counts on or begins again at 1, so a change that is sent again keeps
 * its number or gets a lower one. Two records are thus different changes if the one with the higher
 * number was not sent by an earlier run.
 *
 * <p>If one run sends the numbers 1 and 2, and the next run 1, 2 and 3, there are three changes. If
 * the first run sends 3 and the next 1, there may be only one.
 */
final class SerialCounter {
  private SerialCounter() {}

  /** The most records of which no two can be one change. It does not depend on their order. */
  static int changesAmong(List<DeliveredRecord> records) {
    // The longest chain in which numbers rise and sendings never step back. For each length, the
    // earliest sending that such a chain can end in is kept, here as a multiset.
    TreeMap<Long, Integer> ends = new TreeMap<>();
    for (NavigableSet<Long> sendings : sendingsBySerial(records).values()) {
      // Latest first, so that a chain takes one record of a serial at most.
      for (long sending : sendings.descendingSet()) {
        Long later = ends.higherKey(sending);
        if (later != null) {
          ends.computeIfPresent(later, (end, count) -> count == 1 ? null : count - 1);
        }
        ends.merge(sending, 1, Integer::sum);
      }
    }
    return ends.values().stream().mapToInt(Integer::intValue).sum();
  }

  /**
   * The sendings in which each serial came, in order of number. A sending is named by the time of
   * its first capture. Where records name no run, a pause starts a new one.
   */
  private static Map<DeliveredRecord, NavigableSet<Long>> sendingsBySerial(
      List<DeliveredRecord> records) {
    Map<DeliveredRecord, NavigableSet<Long>> sendings =
        new TreeMap<>(
            comparingLong(DeliveredRecord::order).thenComparingLong(DeliveredRecord::serial));
    Map<Integer, Long> starts = new HashMap<>();
    long previous = 0;
    for (DeliveredRecord record :
        records.stream().sorted(comparingLong(DeliveredRecord::capturedMs)).toList()) {
      if (PartitionWatermark.areApart(previous, record.capturedMs())) {
        starts.remove(0);
      }
      previous = record.capturedMs();
      long start = starts.computeIfAbsent(record.run(), run -> record.capturedMs());
      // A serial that is no number is the same in every sending.
      sendings.computeIfAbsent(record, key -> new TreeSet<>()).add(record.order() == 0 ? 0 : start);
    }
    return sendings;
  }
}
