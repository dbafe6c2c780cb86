package io.afterimage.types;

/** Marks a column for which an event gave no value. Neither is ever stored in a column. */
public enum Missing {
  /** The source left out a large value that did not change. */
  UNCHANGED,
  /** The event's schema has no such column: it was dropped before the event, or added after it. */
  ABSENT
}
