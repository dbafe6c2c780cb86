package io.afterimage.change.keyless;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.DeliveredRecord;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TableSnapshot;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.PositionResetDetector;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a duplicate from an identical change, among the entries of a table with no key that share
 * one position and one row. A PostgreSQL {@code COPY} of two equal rows gives two equal records at
 * one LSN, and both count. If Debezium restarts and sends them again, the next two must not.
 *
 * <p>So each entry remembers the records that brought it, and stands for at most one record of each
 * sending. {@link PartitionWatermark} tells which records were sent together. Where all records
 * have serials, {@link SerialCounter} counts the changes instead.
 */
public final class KeylessDeduplicator {
  /**
   * One of the identical changes.
   *
   * @param id its key in the changelog, made from the types that the row had when it first came
   */
  public record Copy(Row id, ChangelogEntry entry) {}

  /**
   * What became of a change.
   *
   * @param copy to be written: a new one, or an old one that now stands for one more record
   */
  public record Match(Arrival arrival, @Nullable Copy copy) {
    public boolean isNew() {
      return arrival != Arrival.DUPLICATE;
    }
  }

  private static final Match DUPLICATE = new Match(Arrival.DUPLICATE, null);

  private final Row id;
  private final List<Copy> copies = new ArrayList<>(1);

  public KeylessDeduplicator(Row id) {
    this.id = id;
  }

  public void add(Copy stored) {
    copies.add(stored);
  }

  /**
   * The lowest position of a removal that can take the row which this entry adds. That is usually
   * the entry's own. But where only the transactions are ordered, a removal may rank below its row
   * within one. And a transaction that was open during a snapshot can rank below the reads, though
   * not below PostgreSQL's last commit before them.
   */
  public static Position takenFrom(ChangelogEntry entry) {
    Position position = entry.position();
    Long lastCommit = entry.lastCommit();
    if (entry.derivation().major() > 0) {
      return new Position(position.text().substring(0, entry.derivation().major()));
    } else if (entry.op() != Op.READ) {
      return position;
    }
    return lastCommit == null || lastCommit == 0
        ? Position.START
        : Position.of(position.epoch(), 0, lastCommit);
  }

  /** Whether a PostgreSQL change that ranks below a read may have been committed after it. */
  public static boolean mayFollow(ChangelogEntry change, ChangelogEntry read) {
    return change.op() != Op.READ
        && new TruncatePoint(
                TruncatePoint.Cause.SNAPSHOT,
                read.stream(),
                read.position(),
                read.source(),
                read.lastCommit())
            .outlivedBy(change);
  }

  /**
   * Judges a read, whose id names its record.
   *
   * @param snapshot null where the read does not tell of one
   */
  public Match matchRead(
      Change read,
      int stream,
      PartitionWatermark watermark,
      @Nullable TableSnapshot snapshot,
      TableRules rules) {
    if (copies.stream().anyMatch(copy -> mayRepeat(read, copy.entry(), rules))) {
      return DUPLICATE;
    }
    // The reads of one attempt all note the same record, which names the attempt. Those of the
    // first attempt note none.
    int run = read.coordinates().runDigest();
    long since =
        watermark.snapshot().since() <= read.coordinates().offset()
            ? watermark.snapshot().since()
            : 0;
    boolean first = snapshot == null || (snapshot.run() == run && since == 0);
    int partition = since == 0 ? 0 : read.coordinates().partition();
    return add(
        read,
        stream,
        first ? List.of() : List.of(new DeliveredRecord(run, partition, since, 0, false, 0, 0)),
        rules);
  }

  /**
   * Judges a streamed change.
   *
   * @param watermark that of its partition, already advanced by this change
   */
  public Match match(Change change, int stream, PartitionWatermark watermark, TableRules rules) {
    SourcePosition source = change.position();
    boolean shared = !source.isOrdered() || (change.op() == Op.CREATE && source.isWritePosition());
    DeliveredRecord record = watermark.deliveryOf(change, rules.epoch());
    List<Integer> alike = new ArrayList<>();
    for (int i = 0; i < copies.size(); i++) {
      ChangelogEntry entry = copies.get(i).entry();
      List<DeliveredRecord> records = entry.derivation().deliveries();
      if (!mayRepeat(change, entry, rules)) {
        continue;
      }
      if (!shared || records.stream().anyMatch(record::isSameRecord)) {
        return DUPLICATE;
      }
      if (RowImages.contradicts(change.before(), entry.sentBefore(), rules)) {
        continue;
      }
      // Format 1 kept no records for sources other than PostgreSQL, and so no identical changes.
      if (records.isEmpty()) {
        return DUPLICATE;
      }
      alike.add(i);
    }
    int claimed = alike.isEmpty() ? -1 : originalAmong(alike, record, watermark);
    return claimed < 0
        ? add(change, stream, shared ? List.of(record) : List.of(), rules)
        : claim(claimed, record);
  }

  /** The index of the copy that stands for the record too, or -1 if it is another change. */
  private int originalAmong(
      List<Integer> alike, DeliveredRecord record, PartitionWatermark watermark) {
    List<DeliveredRecord> records = new ArrayList<>(List.of(record));
    alike.forEach(i -> records.addAll(recordsOf(i)));
    if (records.stream().allMatch(each -> each.serial() != 0)) {
      // Only the count matters, so the records are spread evenly.
      return SerialCounter.changesAmong(records) > alike.size()
          ? -1
          : Collections.min(alike, Comparator.comparing(i -> recordsOf(i).size()));
    }
    int claimed = -1;
    for (int i : alike) {
      Long captured = copies.get(i).entry().source().capturedTsMs();
      if ((record.serial() != 0
              && recordsOf(i).stream().anyMatch(c -> c.serial() == record.serial()))
          || (claimed < 0
              && recordsOf(i).stream()
                  .noneMatch(c -> watermark.sentTogether(c, captured, record)))) {
        claimed = i;
      }
    }
    return claimed;
  }

  private List<DeliveredRecord> recordsOf(int index) {
    return copies.get(index).entry().derivation().deliveries();
  }

  /** An earlier epoch may have used the position for another change, at another time. */
  private static boolean mayRepeat(Change change, ChangelogEntry entry, TableRules rules) {
    return entry.position().epoch() == rules.epoch()
        || entry.source().sameCommitTime(change.source());
  }

  private Match claim(int index, DeliveredRecord record) {
    Copy old = copies.get(index);
    List<DeliveredRecord> records = new ArrayList<>(old.entry().derivation().deliveries());
    records.add(record);
    copies.set(
        index,
        new Copy(old.id(), with(old.entry(), old.entry().derivation().withDeliveries(records))));
    return new Match(Arrival.DUPLICATE, copies.get(index));
  }

  private Match add(Change change, int stream, List<DeliveredRecord> records, TableRules rules) {
    Position start = Position.of(rules.epoch(), 0);
    Position position = start.then(change.rank()).then(Position.of(copies.size()));
    // With no key the before-image is all that names the row, however blank it looks.
    ChangelogEntry sent = RowImages.entryOf(change.withHints(Set.of()), stream, position, rules);
    ChangelogEntry entry = RowImages.complete(sent, null, true, sent.before(), rules);
    Derivation derivation = entry.derivation().withDeliveries(records);
    // A clock does not tell which changes a read saw.
    boolean readByClock = change.position().isClock() && change.op() == Op.READ;
    if (!change.position().isOrdered() && entry.after() != null && !readByClock) {
      derivation = derivation.withMajor(start.then(change.position().major()).text().length());
    }
    Copy copy = new Copy(id, with(entry, derivation));
    copies.add(copy);
    return new Match(PositionResetDetector.ofNew(change, entry, rules), copy);
  }

  private static ChangelogEntry with(ChangelogEntry entry, Derivation derivation) {
    return entry.with(entry.beforeOrigin(), entry.before(), entry.after(), derivation);
  }
}
