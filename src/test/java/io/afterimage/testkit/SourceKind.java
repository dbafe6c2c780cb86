package io.afterimage.testkit;

import java.util.Random;

/** The ways in which {@link RandomSource} numbers and wraps its events. */
public enum SourceKind {
  POSTGRESQL,
  /** Rows from ExtractNewRecordState that keep PostgreSQL's whole position and say if deleted. */
  FLAT_POSTGRESQL,
  /** The same, with a tombstone as the only sign of a delete. */
  BARE_POSTGRESQL,
  /** A transaction has one {@code pos}, and {@code row} starts again with each statement. */
  COMPRESSED_MYSQL,
  /** Each change has its own {@code change_lsn}, in no order. */
  SQL_SERVER,
  /** Flat rows with only the commit's position. */
  FLAT_SQL_SERVER,
  /** All changes of a transaction have its SCN and nothing more. */
  ORACLE,
  /** MongoDB's position: a wall clock that steps back. */
  WALL_CLOCK;

  boolean isPostgres() {
    return this == POSTGRESQL || this == FLAT_POSTGRESQL || this == BARE_POSTGRESQL;
  }

  boolean isFlat() {
    return this == FLAT_POSTGRESQL || this == BARE_POSTGRESQL || this == FLAT_SQL_SERVER;
  }

  /** Whether it has truncates and tables with no key. */
  boolean isRelational() {
    return !isFlat() && this != WALL_CLOCK;
  }

  /** Whether a resend can be told from new changes, so that it adds no row to the changelog. */
  public boolean knowsResends() {
    return this == POSTGRESQL || this == FLAT_POSTGRESQL;
  }

  /**
   * Turns a PostgreSQL event into this source's.
   *
   * @param commit the same for a transaction's changes, and higher for each next one
   * @param serial higher for each next change
   */
  TestEvent render(TestEvent postgres, long commit, long serial, Random random) {
    TestEvent event = postgres.source("txId", commit);
    if (!isPostgres()) {
      event = event.source("lsn", null).source("sequence", null);
    }
    return switch (this) {
      case POSTGRESQL -> event;
      case FLAT_POSTGRESQL -> event.flattened(true, "lsn", "sequence", "ts_ms");
      case BARE_POSTGRESQL -> event.flattened(false, "lsn", "sequence", "ts_ms");
      case COMPRESSED_MYSQL ->
          event
              .source("file", "binlog.000001")
              .source("pos", commit)
              .source("row", event.isRead() ? 0L : random.nextInt(2));
      case SQL_SERVER ->
          event
              .source("commit_lsn", lsn(0, commit))
              .source("change_lsn", event.isRead() ? null : lsn(random.nextInt(3), serial));
      case FLAT_SQL_SERVER ->
          event.source("commit_lsn", lsn(0, commit)).flattened(true, "commit_lsn");
      case ORACLE -> event.source("scn", commit).source("commit_scn", commit);
      case WALL_CLOCK ->
          event.source("ord", serial).source("ts_ms", 1_000_000 + 10 * serial - random.nextInt(60));
    };
  }

  private static String lsn(long block, long slot) {
    return "00000001:%08x:%04x".formatted(block, slot);
  }
}
