package io.afterimage.change;

import io.afterimage.util.StableName;

/**
 * The kinds of source log, by how they number their changes. The label starts the stored name of a
 * {@link SourceStream}, so what is stated here is known even when no record is at hand.
 */
public enum LogKind implements StableName {
  /** PostgreSQL's write-ahead log. */
  LSN(BeforeImages.MAY_BE_MADE_UP),
  /** The binlog of MySQL and MariaDB. */
  BINLOG(BeforeImages.EXACT),
  /** The log of SQL Server, Db2 and Informix. */
  COMMIT_LSN(BeforeImages.MAY_LACK_LARGE_VALUES),
  /** Oracle's redo log. */
  SCN(BeforeImages.EXACT),
  /** MongoDB's change stream, whose documents are looked up some time after the change. */
  OPLOG(BeforeImages.UNCHAINED),
  /** The messages of AWS DMS, ordered by the time at which each was made. */
  TIMESTAMP(BeforeImages.UNCHAINED),
  /** Any source that is ordered by the fields of {@code position.fields}. */
  NAMED(BeforeImages.UNCHAINED),
  /** A Kafka partition, whose offsets order the records that have no position. */
  OFFSET(BeforeImages.UNCHAINED);

  /** How far a change's before-image must match the after-image of the change before it. */
  public enum BeforeImages {
    EXACT,
    /** A large value that did not change may be NULL. */
    MAY_LACK_LARGE_VALUES,
    /** Columns outside the replica identity may hold a blank value or their default. */
    MAY_BE_MADE_UP,
    /** Changes may be repeated or merged, so a mismatch does not show that one was lost. */
    UNCHAINED
  }

  private final BeforeImages beforeImages;

  LogKind(BeforeImages beforeImages) {
    this.beforeImages = beforeImages;
  }

  public BeforeImages beforeImages() {
    return beforeImages;
  }
}
