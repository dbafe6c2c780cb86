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
 * How an entry differs from the event that it was made from. With this the entry can be worked out
 * again when a late event changes the history before it. Columns are given by their index.
 *
 * <p>It is stored as text, in the changelog's {@code derivation} column: the letters of its flags,
 * and then each other part behind the letter that is given below. So {@code k p3,4 u4} is half of a
 * key update that came with placeholders in the columns 3 and 4, and found a value only for 3.
 *
 * @param unchanged ({@code p}) columns that held the placeholder for an unchanged value
 * @param absent ({@code a}) columns that the event's schema did not have
 * @param unknown ({@code u}) those of {@code unchanged} whose value was never seen, and is NULL
 * @param filled ({@code f}) the columns of a blank before-image that were not NULL
 * @param deliveries ({@code r}) with no key, the records that brought this change, where identical
 *     changes can share its position
 * @param partition ({@code q}) that of the entry's offset; null with no offset, and in format 1
 * @param rank ({@code t}) the event's own rank, where the entry was moved behind another
 * @param major ({@code w}) with no key, how many characters at the start of the position order the
 *     changes; 0 if all do
 */
public record Derivation(
    Set<Flag> flags,
    List<Integer> unchanged,
    List<Integer> absent,
    List<Integer> unknown,
    List<Integer> filled,
    List<DeliveredRecord> deliveries,
    @Nullable Integer partition,
    @Nullable Position rank,
    int major) {

  /** The entry is its event and nothing more. */
  public static final Derivation NONE =
      new Derivation(
          Set.of(), List.of(), List.of(), List.of(), List.of(), List.of(), null, null, 0);

  /** How an entry came about. The letters are stored. */
  public enum Flag {
    /** Half of a key update. */
    KEY_CHANGE('k'),
    /** The event's before-image may have been made up, so the row's history was asked instead. */
    BLANK_BEFORE('b'),
    /** The event came without the row, so the previous row is repeated. */
    NO_IMAGE('m'),
    /** No event: a snapshot did not hold the row. */
    SWEPT('s'),
    /** No event: the sink put the row right, behind the key's last entry at the time. */
    REPAIR('c'),
    /** Moved behind another change by its Kafka offset, for want of a position that orders it. */
    TRAILING('o'),
    /** Applied although it may be part of a resend, whose other changes must then follow it. */
    MAY_BE_RESENT('e'),
    /** Its transaction inserted its row while the key still had another. */
    OVERLAPS('i'),
    /** The key's entries before this one were pruned, so it is never worked out again. */
    PRUNED('x'),
    /** Its row ended so long ago that its after-image was pruned. */
    NO_AFTER('z'),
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
        others, unchanged, absent, unknown, filled, deliveries, partition, rank, major);
  }

  public Derivation withMissing(List<Integer> newUnchanged, List<Integer> newAbsent) {
    return new Derivation(
        flags, newUnchanged, newAbsent, unknown, filled, deliveries, partition, rank, major);
  }

  public Derivation withUnknown(List<Integer> columns) {
    return columns.equals(unknown)
        ? this
        : new Derivation(
            flags, unchanged, absent, columns, filled, deliveries, partition, rank, major);
  }

  public Derivation withBlankBefore(List<Integer> columns) {
    return new Derivation(
            flags, unchanged, absent, unknown, columns, deliveries, partition, rank, major)
        .with(Flag.BLANK_BEFORE);
  }

  public Derivation withDeliveries(List<DeliveredRecord> records) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, records, partition, rank, major);
  }

  public Derivation withMajor(int length) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, deliveries, partition, rank, length);
  }

  public Derivation withPlacement(@Nullable Integer newPartition, @Nullable Position newRank) {
    return new Derivation(
        flags, unchanged, absent, unknown, filled, deliveries, newPartition, newRank, major);
  }

  /** Keeps every value that was found, for when the entries that it came from are dropped. */
  public Derivation frozen() {
    return borrows() ? withMissing(unknown, List.of()) : this;
  }

  /** Only what orders later changes, for an entry that is kept without its images. */
  public Derivation placementOnly() {
    return NONE.withPlacement(partition, rank)
        .with(Flag.TRAILING, has(Flag.TRAILING))
        .with(Flag.REPAIR, has(Flag.REPAIR));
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
    StringJoiner parts = new StringJoiner(" ");
    for (Flag flag : Flag.values()) {
      if (has(flag)) {
        parts.add(String.valueOf(flag.letter));
      }
    }
    addColumns(parts, 'p', unchanged);
    addColumns(parts, 'a', absent);
    addColumns(parts, 'u', unknown);
    addColumns(parts, 'f', filled);
    deliveries.forEach(record -> parts.add(record.text()));
    if (partition != null) {
      parts.add("q" + partition);
    }
    if (rank != null) {
      // SQL looks for a flag by its letter alone, so a position's letters must not show.
      parts.add("t" + rank.numbers());
    }
    if (major > 0) {
      // The history view reads exactly three digits.
      parts.add(String.format(Locale.ROOT, "w%03d", major));
    }
    return parts.toString();
  }

  public static Derivation parse(@Nullable String text) {
    if (text == null) {
      return NONE;
    }
    Set<Flag> flags = new HashSet<>();
    Map<Character, String> parts = new HashMap<>();
    List<DeliveredRecord> records = new ArrayList<>();
    for (String part : text.split(" ", -1)) {
      if (part.charAt(0) == 'r') {
        records.add(DeliveredRecord.parse(part));
      } else {
        parts.put(part.charAt(0), part.substring(1));
      }
    }
    for (Flag flag : Flag.values()) {
      if (parts.containsKey(flag.letter)) {
        flags.add(flag);
      }
    }
    String partition = parts.get('q');
    String rank = parts.get('t');
    return new Derivation(
        flags,
        columns(parts.get('p')),
        columns(parts.get('a')),
        columns(parts.get('u')),
        columns(parts.get('f')),
        records,
        partition == null ? null : Integer.valueOf(partition),
        rank == null ? null : Position.ofNumbers(rank),
        Integer.parseInt(parts.getOrDefault('w', "0")));
  }

  private static void addColumns(StringJoiner parts, char letter, List<Integer> columns) {
    if (!columns.isEmpty()) {
      StringJoiner part = new StringJoiner(",", String.valueOf(letter), "");
      columns.forEach(column -> part.add(column.toString()));
      parts.add(part.toString());
    }
  }

  private static List<Integer> columns(@Nullable String part) {
    return part == null ? List.of() : Stream.of(part.split(",", -1)).map(Integer::valueOf).toList();
  }
}
