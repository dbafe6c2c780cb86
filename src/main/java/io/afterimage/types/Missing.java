package io.afterimage.types;

/** What stands in a row where an event gave no value. Neither is ever stored. */
public enum Missing {
  /** The source left out a large value that did not change. */
  UNCHANGED,
  /** The event's schema has no such column: it was dropped before the event, or added after it. */
  ABSENT
}
