package io.afterimage.change.reduce;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Where the two halves of a key change meet. They may come from different partitions in either
 * order, and the create needs values that only the old key's history has.
 */
public interface KeyUpdates {
  /** What the two halves share. */
  static String idOf(ChangelogEntry half) {
    Position position = half.ownPosition();
    Long lsn = half.source().lsn();
    Position place =
        half.lastCommit() != null && lsn != null
            ? Position.of(position.epoch(), lsn)
            : position.inFirstGeneration().withoutLast();
    return half.stream() + " " + place;
  }

  /** The delete hands over the row that the old key had. */
  void leave(ChangelogEntry delete, Row oldRow);

  /** The create asks for that row, and is worked out again if it comes or changes later. */
  @Nullable Row take(ChangelogEntry create, Row newKey);
}
