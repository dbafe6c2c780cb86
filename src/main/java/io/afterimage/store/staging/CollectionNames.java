package io.afterimage.store.staging;

import io.afterimage.change.KafkaCoordinates;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Relates the collections that an END record counts to changes and to topics. Those often leave out
 * the front of a name: Oracle's pluggable database, Vitess's shard and keyspace, or MongoDB's
 * replica set.
 */
final class CollectionNames {
  /** PostgreSQL's logical messages are counted under the name of this class of Debezium's. */
  private static final String MESSAGES = "$LogicalDecodingMessageId@";

  private final Map<String, String> topics;
  private final Predicate<String> subscribed;
  private final Map<String, Boolean> awaited = new HashMap<>();

  /**
   * Goes by the changes so far.
   *
   * @param topics the topic of each collection, under the name that its changes gave it
   */
  CollectionNames(Map<String, String> topics, Predicate<String> subscribed) {
    this.topics = topics;
    this.subscribed = subscribed;
  }

  /** The one of those names that stands for a counted collection, or else the collection's own. */
  static String among(Set<String> names, String collection, Set<String> counted) {
    if (names.contains(collection)) {
      return collection;
    }
    String whole = "." + inTopic(collection);
    return names.stream()
        .filter(name -> !counted.contains(name))
        .filter(name -> whole.endsWith("." + inTopic(name)))
        .max(Comparator.comparingInt(String::length))
        .orElse(collection);
  }

  /** Whether this connector gets the changes of a collection that this END record counts. */
  boolean isAwaited(String collection, KafkaCoordinates end) {
    String prefix = end.topic().substring(0, end.topic().lastIndexOf('.') + 1);
    return !collection.contains(MESSAGES)
        && awaited.computeIfAbsent(
            prefix + collection, key -> topicsOf(collection, prefix).anyMatch(subscribed));
  }

  /** Until a change has shown its topic, a collection's is named as those of the others are. */
  private Stream<String> topicsOf(String collection, String prefix) {
    String known = topics.get(among(topics.keySet(), collection, Set.of()));
    if (known != null) {
      return Stream.of(known);
    }
    List<String> usual = endsOf(collection).stream().map(end -> prefix + end).toList();
    Set<String> likely = new HashSet<>();
    topics.forEach(
        (other, topic) -> {
          List<String> others = endsOf(other).stream().map(end -> prefix + end).toList();
          int parts = others.indexOf(topic) + 1;
          if (parts > 0) {
            likely.add(usual.get(Math.min(parts, usual.size()) - 1));
          }
          if (parts == others.size()) {
            likely.add(usual.get(usual.size() - 1));
          }
        });
    return likely.isEmpty() ? usual.stream() : likely.stream();
  }

  /** The last part of a name, its last two, and so on. */
  private static List<String> endsOf(String name) {
    List<String> parts = List.of(inTopic(name).split("\\.", -1));
    return IntStream.rangeClosed(1, parts.size())
        .mapToObj(count -> String.join(".", parts.subList(parts.size() - count, parts.size())))
        .toList();
  }

  private static String inTopic(String name) {
    return name.replaceAll("[^\\w.-]", "_");
  }
}
