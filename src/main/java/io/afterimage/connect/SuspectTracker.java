package io.afterimage.connect;

import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.entry.Suspect;
import io.afterimage.store.table.SuspectSummary;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a task knows of the suspect marks, which other tasks and people also change. It says when to
 * count them again, and which are this task's news. While there are none, it asks for no statement.
 */
final class SuspectTracker {
  private static final Duration REFRESH = Duration.ofSeconds(10);

  /** So many marks are counted in a few milliseconds. More stretch the time between two counts. */
  private static final long FEW = 10_000;

  private static final long MARKS_PER_REFRESH = 100_000;

  private final InstantSource clock;

  /** The tables whose marks this task has changed since the last count. */
  private final Set<String> changed = new HashSet<>();

  private final Map<String, KafkaCoordinates> outranked = new HashMap<>();
  private Set<String> known = Set.of();
  private long marks;
  private @Nullable Instant countedAt;

  SuspectTracker(InstantSource clock) {
    this.clock = clock;
  }

  /** Notes a batch that changed a table's marks, and its last record that was outranked. */
  void changed(String table, @Nullable KafkaCoordinates record) {
    changed.add(table);
    if (record != null) {
      outranked.put(table, record);
    }
  }

  boolean isStale() {
    if (countedAt == null || (!changed.isEmpty() && marks < FEW)) {
      return true;
    }
    Duration age = Duration.between(countedAt, clock.instant()).abs();
    return marks > 0 && age.compareTo(REFRESH.multipliedBy(1 + marks / MARKS_PER_REFRESH)) >= 0;
  }

  /**
   * Takes a new count, and gives a warning for each kind of mark that this task raised, by its
   * opening words.
   */
  Map<String, String> update(List<SuspectSummary> summaries) {
    Map<String, String> warnings = new LinkedHashMap<>();
    for (SuspectSummary summary : summaries) {
      if (changed.contains(summary.table()) && !known.contains(subject(summary))) {
        warnings.put(subject(summary), warning(summary));
      }
    }
    known = summaries.stream().map(SuspectTracker::subject).collect(Collectors.toSet());
    marks = summaries.stream().mapToLong(SuspectSummary::count).sum();
    countedAt = clock.instant();
    changed.clear();
    outranked.clear();
    return warnings;
  }

  private static String subject(SuspectSummary summary) {
    return "Table " + summary.table() + " is suspect, " + summary.cause();
  }

  private String warning(SuspectSummary summary) {
    KafkaCoordinates record =
        summary.reason() == Suspect.Reason.OUTRANKED ? outranked.get(summary.table()) : null;
    return "%s%s. %s"
        .formatted(
            subject(summary),
            record == null ? "" : " (the record at " + record + ")",
            summary.reason().remedy());
  }
}
