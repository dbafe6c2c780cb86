package io.afterimage.change.entry;

import io.afterimage.change.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an entry owes to the history before it. With this the entry can be worked out again when a
 * late event changes that history. Columns are named by their place in the table.
 *
 * @param unchanged columns that held the placeholder for an unchanged value
 * @param absent columns that the event's schema did not have
 * @param unknown those of {@code unchanged} whose value was never seen, and that hold NULL
 * @param filled the columns of a blank before-image that were not NULL
 * @param carriers for a row that can have identical twins, the records that have stood for it
 * @param partition that of the entry's Kafka offset; null with no offset, and in format 1
 * @param rank what the event's own numbers were, where the entry could not stand there
 * @param major with no key, how many characters of the position are in order; 0 for all of them
 */
public record Derivation(
    Set<Flag> flags,
    List<Integer> unchanged,
    List<Integer> absent,
    List<Integer> unknown,
    List<Integer> filled,
    List<DeliveredRecord> carriers,
    @Nullable Integer partition,
    @Nullable Position rank,
    int major) {

  /** The entry is its event and nothing more. */
  public static final Derivation NONE =
      new Derivation(
          Set.of(), List.of(), List.of(), List.of(), List.of(), List.of(), null, null, 0);

  /** How an entry came about. The letters are stored. */
  public enum Flag {
    /** Half of a key change. */
    KEY_CHANGE('k'),
    /** The event's before-image may have been made up, so the row's history was asked instead. */
    BLANK_BEFORE('b'),
    /** The event came without the row, so the previous one stands in. */
    NO_IMAGE('m'),
    /** No event: a snapshot did not hold the row. */
    SWEPT('s'),
    /** Placed behind another change by its Kafka offset, for want of a position that orders it. */
    TRAILING('o'),
    /** Applied although it may be part of a resend, whose other changes must then follow it. */
    MAY_BE_RESENT('e'),
    /** Its transaction inserted its row while the key still had another. */
    OVERLAPS('i'),
    /** The key's entries before this one were pruned, so it is never worked out again. */
    PRUNED('x'),
    /** A delete or truncate that the settings kept from the state, or a read of a copy it held. */
    NOT_APPLIED('n');

    private final char letter;

    Flag(char letter) {
      this.letter = letter;
    }
  }

  public static Derivation of(Flag flag) {
    return NONE.with(flag);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  public Derivation with(Flag flag) {
    return with(flag, true);
  }

  public Derivation with(Flag flag, boolean set) {
    if (has(flag) == set) {
      return this;
    }
    Set<Flag> others = new HashSet<>(flags);
    if (set) {
      others.add(flag);
    } else {
      others.remove(flag);
    }
    return new Derivation(
        others, unchanged, absent, unknown, filled, carriers, partition, rank, major);
  }

  public Derivation withMissing(List<Integer> newUnchanged, List<Integer> newAbsent) {
    return new Derivation(
        flags, newUnchanged, newAbsent, unknown, filled, carriers, partition, rank, major);
  }

  public Derivation withUnknown(List<Integer> columns) {
    return columns.equals(unknown)
        ? this
        : new Derivation(
            flags, unchanged, absent, columns, filled, carriers, partition, rank, major);
  }

  public Derivation withBlankBefore(List<Integer> columns) {
    return new Derivation(
            flags, unchanged, absent, unknown, columns, carriers, partition, rank, major)
        .with(Flag.BLANK_BEFORE);
  }

  public Derivation withCarriers(List<DeliveredRecord> records) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, records, partition, rank, major);
  }

  public Derivation withMajor(int length) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, carriers, partition, rank, length);
  }

  public Derivation withPlacement(@Nullable Integer newPartition, @Nullable Position newRank) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, carriers, newPartition, newRank, major);
  }

  /** Keeps every value that was found, for a log that is about to forget where it came from. */
  public Derivation frozen() {
    return borrows() ? withMissing(unknown, List.of()) : this;
  }

  /** Only what places later changes, for an entry that is kept without its images. */
  public Derivation placementOnly() {
    return NONE.withPlacement(partition, rank).with(Flag.TRAILING, has(Flag.TRAILING));
  }

  /** Whether some values come from an earlier row. */
  public boolean borrows() {
    return !unchanged.isEmpty() || !absent.isEmpty();
  }

  /** The stored form, such as {@code k p3,4 u4}; null for {@link #NONE}. */
  public @Nullable String text() {
    if (equals(NONE)) {
      return null;
    }
    StringJoiner words = new StringJoiner(" ");
    for (Flag flag : Flag.values()) {
      if (has(flag)) {
        words.add(String.valueOf(flag.letter));
      }
    }
    addColumns(words, 'p', unchanged);
    addColumns(words, 'a', absent);
    addColumns(words, 'u', unknown);
    addColumns(words, 'f', filled);
    carriers.forEach(record -> words.add(record.text()));
    if (partition != null) {
      words.add("q" + partition);
    }
    if (rank != null) {
      // SQL looks for a flag by its letter alone, so a position's letters must not show.
      words.add("t" + rank.numbers());
    }
    if (major > 0) {
      // The history view reads exactly three digits.
      words.add(String.format(Locale.ROOT, "w%03d", major));
    }
    return words.toString();
  }

  public static Derivation parse(@Nullable String text) {
    if (text == null) {
      return NONE;
    }
    Set<Flag> flags = new HashSet<>();
    Map<Character, String> words = new HashMap<>();
    List<DeliveredRecord> records = new ArrayList<>();
    for (String word : text.split(" ", -1)) {
      if (word.charAt(0) == 'r') {
        records.add(DeliveredRecord.parse(word));
      } else {
        words.put(word.charAt(0), word.substring(1));
      }
    }
    for (Flag flag : Flag.values()) {
      if (words.containsKey(flag.letter)) {
        flags.add(flag);
      }
    }
    String partition = words.get('q');
    String rank = words.get('t');
    return new Derivation(
        flags,
        columns(words.get('p')),
        columns(words.get('a')),
        columns(words.get('u')),
        columns(words.get('f')),
        records,
        partition == null ? null : Integer.valueOf(partition),
        rank == null ? null : Position.ofNumbers(rank),
        Integer.parseInt(words.getOrDefault('w', "0")));
  }

  private static void addColumns(StringJoiner words, char letter, List<Integer> columns) {
    if (!columns.isEmpty()) {
      StringJoiner word = new StringJoiner(",", String.valueOf(letter), "");
      columns.forEach(column -> word.add(column.toString()));
      words.add(word.toString());
    }
  }

  private static List<Integer> columns(@Nullable String word) {
    return word == null ? List.of() : Stream.of(word.split(",", -1)).map(Integer::valueOf).toList();
  }
}
