package io.afterimage.connect.offsets;

import io.afterimage.store.task.Checkpoint;
import io.afterimage.store.task.Checkpoints.OffsetMove;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How far a task has come in one partition. {@link OffsetTracker} guards it. */
public final class AssignedPartition {
  /**
   * A seek backwards, which lasts until its first record has come again. It goes to a record that
   * is known to have existed, so that if a later one comes first, Kafka has deleted records that
   * are needed.
   *
   * @param seekTo a record that is known to have reached the task, if there is one
   * @param resumeAt the first offset that is needed
   * @param leftAt the first offset that the task had yet to write when it went back
   */
  private record Rewind(long seekTo, long resumeAt, long leftAt, long atMs) {}

  final TopicPartition id;

  /** Whether a worker opened it. The offsets of a replayed file are not stored. */
  final boolean opened;

  final long openedAt = System.nanoTime();

  /** The records that are neither written nor dead letters, in order of arrival. */
  final Set<PendingRecord> pending = new LinkedHashSet<>();

  final Set<String> tables = new TreeSet<>();

  /** What the database is thought to hold. Null until Kafka has said where the partition begins. */
  @Nullable Checkpoint stored;

  long start;

  /** The first record that was dropped for lack of room, and must be read again. */
  @Nullable PendingRecord dropped;

  /** The table for which it is paused. */
  @Nullable String parkedFor;

  private long consumed;
  private @Nullable Long lastRecord;
  private @Nullable Rewind rewind;
  private boolean seeks;
  private @Nullable Long goneAtMs;

  AssignedPartition(TopicPartition id, boolean opened) {
    this.id = id;
    this.opened = opened;
  }

  /** Takes the next offset from Connect, which also passes the records that transforms dropped. */
  void consumedUpTo(long offset) {
    beginAt(offset);
    if (rewind == null) {
      consumed = offset;
    }
  }

  /** Notes a record, and says whether it is wanted. */
  boolean receive(long offset) {
    beginAt(offset);
    if (seeks) {
      return false;
    }
    Rewind back = rewind;
    rewind = null;
    lastRecord = offset;
    if (back != null && offset < back.resumeAt()) {
      return false;
    }
    if (back != null && offset > back.resumeAt()) {
      goneAtMs = back.atMs();
      // With auto.offset.reset=latest, the consumer has jumped over records that are still there.
      if (offset > back.leftAt() && back.leftAt() > back.resumeAt()) {
        seek(back.leftAt(), back.leftAt(), back.leftAt());
        return false;
      }
    }
    consumed = offset + 1;
    return true;
  }

  private void beginAt(long offset) {
    if (opened && stored == null) {
      consumed = offset;
      stored = Checkpoint.unconfirmed(new Checkpoint.Partition(id.topic(), id.partition()), offset);
      start = offset;
    }
  }

  /** The first offset that is not done, or would not be with those records written. */
  long next(Set<PendingRecord> written) {
    PendingRecord first = firstPending(written);
    return first == null ? consumed : Math.min(first.coordinates.offset(), consumed);
  }

  private @Nullable PendingRecord firstPending(Set<PendingRecord> written) {
    return pending.stream().filter(record -> !written.contains(record)).findFirst().orElse(null);
  }

  /**
   * The step that writing those records makes; null where there is nothing to store or to check.
   *
   * @param checks whether the database is asked even if the partition stands still
   */
  @Nullable OffsetMove move(Set<PendingRecord> written, boolean touched, boolean checks) {
    if (stored == null) {
      return null;
    }
    long next = next(written);
    if (touched || next != stored.offset() || stored.revision() == 0 || goneAtMs != null) {
      Long record = firstPending(written) == null ? lastRecord : Long.valueOf(next);
      return new OffsetMove(stored, stored.next(next, record, tables), goneAtMs);
    }
    return checks ? new OffsetMove(stored, null, null) : null;
  }

  void moved(OffsetMove move, Checkpoint reached) {
    stored = reached;
    tables.addAll(reached.tables());
    if (move.goneAtMs() != null) {
      goneAtMs = null;
    }
  }

  /** Lets go of this record and all behind it, and has them sent again. */
  void rewindTo(PendingRecord first) {
    cancelFrom(first.serial);
    long offset = first.coordinates.offset();
    seek(offset, offset, offset);
  }

  /** Lets go of all records, and has all sent again that this checkpoint does not cover. */
  void fallBackTo(Checkpoint left) {
    long needed = next(Set.of());
    cancelFrom(0);
    stored = left;
    tables.addAll(left.tables());
    long resumeAt = Math.min(needed, left.offset());
    Long probe = resumeAt == left.offset() ? left.recordOffset() : null;
    seek(probe == null ? resumeAt : probe, resumeAt, needed);
  }

  void cancelFrom(long serial) {
    pending.stream().filter(each -> each.serial >= serial).forEach(each -> each.done = true);
    pending.removeIf(each -> each.serial >= serial);
    if (dropped != null && dropped.serial >= serial) {
      dropped = null;
    }
  }

  private void seek(long to, long resumeAt, long leftAt) {
    rewind = new Rewind(to, resumeAt, leftAt, System.currentTimeMillis());
    seeks = true;
    consumed = resumeAt;
    lastRecord = to;
  }

  /** The offset to seek to, once. The records that come after that are wanted again. */
  @Nullable Long takeSeek() {
    Long to = seeks && rewind != null ? rewind.seekTo() : null;
    seeks = false;
    return to;
  }

  boolean isRewinding() {
    return rewind != null;
  }
}
