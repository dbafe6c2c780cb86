package io.afterimage.store.task;

import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How far a connector has applied one Kafka partition. Kafka's committed offset is never higher, so
 * a database that holds a lower one has lost commits.
 *
 * @param offset every record below it is written, or was passed over or set aside
 * @param recordOffset that of a record which reached the task, at {@code offset} or just below.
 *     Offsets have gaps, so only such a record can show that Kafka still has what follows.
 * @param revision rises with each write, since records can land while an earlier one holds the
 *     offset back; 0 until the task has stored it
 * @param lostOffset how far the database had come before it lost commits; 0 once it is there again
 * @param tables those that the partition feeds
 */
public record Checkpoint(
    Partition partition,
    long offset,
    @Nullable Long recordOffset,
    long revision,
    long lostOffset,
    Set<String> tables) {

  /** A Kafka partition. */
  public record Partition(String topic, int number) {
    @Override
    public String toString() {
      return "topic " + topic + ", partition " + number;
    }
  }

  /** Kafka's committed offset, where a task begins, which the database has yet to confirm. */
  public static Checkpoint unconfirmed(Partition partition, long offset) {
    return new Checkpoint(partition, offset, null, 0, 0, Set.of());
  }

  /** The next one, once more records are applied. */
  public Checkpoint next(long newOffset, @Nullable Long newRecordOffset, Set<String> moreTables) {
    return new Checkpoint(
        partition, newOffset, newRecordOffset, revision + 1, lostOffset, with(moreTables));
  }

  /** Whether a database that holds the other one lacks something that this one stands for. */
  boolean isLostIn(@Nullable Checkpoint stored) {
    if (stored == null) {
      return revision > 0;
    }
    boolean leftHalfRead = revision == 0 && stored.lostOffset > 0;
    return stored.offset < offset || stored.revision < revision || leftHalfRead;
  }

  /** This stored one, with a note of what the database has lost since. */
  Checkpoint shortOf(Checkpoint lost) {
    long reached = Math.max(lostOffset, Math.max(lost.offset, lost.lostOffset));
    return new Checkpoint(
        partition,
        offset,
        recordOffset,
        Math.max(revision, 1),
        reached > offset ? reached : 0,
        with(lost.tables));
  }

  /** This one as it replaces the stored one, which an earlier task may have written. */
  Checkpoint replacing(Checkpoint stored) {
    boolean inherits = recordOffset == null && stored.offset <= offset;
    return new Checkpoint(
        partition,
        offset,
        inherits ? stored.recordOffset : recordOffset,
        stored.revision + 1,
        stored.lostOffset > offset ? stored.lostOffset : 0,
        with(stored.tables));
  }

  Checkpoint inRevisionOf(Checkpoint other) {
    return new Checkpoint(partition, offset, recordOffset, other.revision, lostOffset, tables);
  }

  private Set<String> with(Set<String> more) {
    if (tables.containsAll(more)) {
      return tables;
    }
    Set<String> both = new TreeSet<>(tables);
    both.addAll(more);
    return both;
  }
}
