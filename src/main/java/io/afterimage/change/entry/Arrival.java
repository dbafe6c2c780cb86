package io.afterimage.change.entry;

/** What a change turned out to be, given its key's history. */
public enum Arrival {
  /** The key's newest change. */
  NEW,
  /** Not seen before, but older than the key's newest change. */
  LATE,
  /** As {@link #LATE}, yet by its clock clearly newer than all that the key has seen. */
  SUSPECT,
  /** It ranks as old, while all else says that it is new: positions have started again. */
  RESTARTED,
  /** Seen before, or too old for a table without history to tell. */
  DUPLICATE
}
