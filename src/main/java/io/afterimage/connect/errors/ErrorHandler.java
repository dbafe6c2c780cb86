package io.afterimage.connect.errors;

import io.afterimage.config.Settings;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.store.task.TaskState;
import java.util.List;

/**
 * Deals with the records of batches that could not be committed, on the writer's thread. Each ends
 * up written, as a dead letter, as an orphan that waits for its parent row, or in a parked table.
 */
public final class ErrorHandler {
  private final OffsetTracker offsets;
  private final ParkedTables parked;
  private final BatchBisector bisector;
  private final OrphanRecords orphans;

  public ErrorHandler(
      Settings settings,
      OffsetTracker offsets,
      DeadLetterQueue deadLetters,
      BatchBisector.Committer committer) {
    this.offsets = offsets;
    parked = new ParkedTables(settings, offsets);
    bisector = new BatchBisector(committer, deadLetters, parked);
    orphans = new OrphanRecords(settings, bisector, parked, offsets);
  }

  /** Keeps the records that must wait behind a parked table or an orphan, and gives the others. */
  public List<PendingRecord> admit(List<PendingRecord> records) {
    return PendingRecord.pending(orphans.keepFollowers(parked.keep(records)));
  }

  /**
   * Writes as much as it can of a batch whose commit failed, and keeps the rest.
   *
   * @param startNanos when that commit began
   */
  public void recover(List<PendingRecord> batch, Exception failure, long startNanos)
      throws InterruptedException {
    bisector.isolate(batch, failure, startNanos, OrphanRecords.AT_A_TIME);
    List<PendingRecord> left = PendingRecord.pending(batch);
    if (!left.isEmpty()) {
      orphans.tidy();
      PendingRecord.pending(parked.keep(left)).forEach(orphans::keep);
    }
  }

  /** Tries the orphans again if it is time to, and gives the tables that stay parked. */
  public List<TaskState.Parked> endRound(OrphanRecords.Supply supply) throws InterruptedException {
    orphans.retry(supply);
    parked.endRound();
    return parked.list();
  }

  /** Whether it holds records that it will try again without any new one coming. */
  public boolean holdsRecords() {
    return !parked.isEmpty() || (!orphans.isEmpty() && !offsets.isRewinding());
  }

  public ParkedTables parked() {
    return parked;
  }
}
