package io.afterimage.store.staging;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.TransactionEnd;
import io.afterimage.change.TransactionMetadata;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.text.Log;
import io.afterimage.types.Bytes;
import io.afterimage.types.Interval;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds the changes of source transactions in the database until each transaction is complete,
 * which is when its END record and as many changes as that counts have come. That bounds memory,
 * and lets any task finish what others began.
 */
public final class Staging {
  private static final Log LOG = Log.of(Staging.class);
  private static final String RESENT = "resent behind ";

  final String connector;
  final SqlTable transactions;
  final SqlTable staged;
  final PublishedTransactions published;

  private final Session session;
  private final WriteOptions options;
  private final SqlTable collections;
  private final Set<String> warned = new HashSet<>();
  private long length;
  private long readSinceCount;

  public Staging(Session session, WriteOptions options, String connector) {
    this.session = session;
    this.options = options;
    this.connector = connector;
    Bookkeeping tables = new Bookkeeping(session.dialect());
    transactions = tables.transactions();
    staged = tables.staged();
    published = new PublishedTransactions(session, connector, options.epoch());
    collections = tables.collections();
  }

  /** A publisher holds both the packed changes and the unpacked. */
  long pageBytes() {
    return options.batchBytes() / 3 * 2;
  }

  /** Locked like a table by whoever stages or publishes. */
  public String lockName() {
    return transactions.name().name();
  }

  /**
   * Stages what belongs to a transaction that is not published yet.
   *
   * @return the other changes, which are to be written at once
   */
  public List<Change> stage(
      List<Change> changes, List<TransactionEnd> ends, Map<String, TableLayout> layouts)
      throws SQLException {
    List<TransactionMetadata> metadataOfChanges =
        changes.stream().map(this::transactionOf).filter(Objects::nonNull).toList();
    StagedBatch batch = new StagedBatch(session, this, options.epoch(), metadataOfChanges, ends);
    // Ends go first, since they show where one transaction of an id stops and the next starts.
    for (TransactionEnd end : ends) {
      warnOfPartitions(end);
      StagedTransaction transaction = batch.of(end);
      if (transaction != null) {
        transaction.end(end, options.epoch());
      }
    }
    List<Change> direct = new ArrayList<>();
    Map<Row, StagedChange> waiting = new LinkedHashMap<>();
    for (Change change : changes) {
      TransactionMetadata metadata = transactionOf(change);
      StagedTransaction transaction = metadata == null ? null : batch.of(change, metadata);
      if (metadata == null || transaction == null) {
        direct.add(change);
      } else {
        boolean first = transaction.note(change, metadata);
        String id = idOf(change, metadata);
        KafkaCoordinates record = change.coordinates();
        if (!first && record.serial() != null) {
          // With no key, every resent record is needed to count the identical changes.
          id += "." + Position.of(record.partition(), record.offset()).text();
        }
        waiting.putIfAbsent(
            Row.of(connector, transaction.id, id),
            new StagedChange(change, metadata.collection(), transaction, first));
      }
    }
    List<Row> keys = List.copyOf(waiting.keySet());
    session.lookup(staged.keyOnly(), keys, (row, i) -> waiting.remove(keys.get(i)));
    insert(waiting, new StagedChanges(layouts));
    batch.save(names());
    return holdBackResent(direct, layouts);
  }

  /**
   * Where positions tie, a key's changes are ordered by their offsets. A record of a published
   * transaction must then not overtake staged ones that came before it, so it waits behind all that
   * are staged, in a transaction that is complete as it is.
   *
   * @return the changes that need not wait
   */
  private List<Change> holdBackResent(List<Change> changes, Map<String, TableLayout> layouts)
      throws SQLException {
    Map<Boolean, List<Change>> waits =
        changes.stream().collect(Collectors.partitioningBy(Staging::mayTie));
    List<Change> resent = Objects.requireNonNull(waits.get(true));
    StagedTransaction holder = resent.isEmpty() ? null : latest();
    if (holder == null) {
      return changes;
    }
    Position order = Objects.requireNonNull(holder.order);
    if (!holder.id.startsWith(RESENT)) {
      holder = new StagedTransaction(RESENT + order.text(), options.epoch());
      order = order.then(Position.of(0));
    }
    StagedChanges serializer = new StagedChanges(layouts);
    Map<String, Row> rows = new LinkedHashMap<>();
    for (Change change : resent) {
      String id =
          idOf(change, new TransactionMetadata(holder.id, "", change.coordinates().offset()));
      rows.put(id, Row.of(connector, holder.id, id, serializer.pack(change)));
      holder.add(change, "", true, options.epoch());
    }
    holder.order = order;
    holder.released = true;
    session.upsert(staged, List.copyOf(rows.values()));
    session.upsert(transactions, List.of(holder.toRow(connector, null)));
    return Objects.requireNonNull(waits.get(false));
  }

  private static boolean mayTie(Change change) {
    return change.transaction() != null
        && change.op() != Op.READ
        && change.key().size() > 0
        && change.position().promise() != SourcePosition.Promise.ORDERED;
  }

  private record StagedChange(
      Change change, String collection, StagedTransaction transaction, boolean counts) {}

  private void insert(Map<Row, StagedChange> changes, StagedChanges serializer)
      throws SQLException {
    List<Row> rows = new ArrayList<>(changes.size());
    Map<String, String> topics = new HashMap<>();
    changes.forEach(
        (key, each) -> {
          Change change = each.change();
          each.transaction().add(change, each.collection(), each.counts(), options.epoch());
          if (change.op() == Op.READ) {
            each.transaction().released = true;
          } else {
            topics.put(each.collection(), change.coordinates().topic());
          }
          rows.add(key.followedBy(serializer.pack(change)));
        });
    session.insert(staged, rows);
    topics.entrySet().removeAll(topics().entrySet());
    session.upsert(
        collections,
        topics.entrySet().stream().map(e -> Row.of(connector, e.getKey(), e.getValue())).toList());
  }

  /**
   * An incremental snapshot reads what earlier transactions wrote, so its rows keep their turn
   * behind those. They are complete as they come and hold nothing up.
   */
  private @Nullable TransactionMetadata transactionOf(Change change) {
    if (change.hints().contains(Hint.INCREMENTAL)) {
      return new TransactionMetadata(
          "reads at " + change.rank().text(), "", change.coordinates().offset());
    }
    if (change.op() == Op.READ) {
      return null;
    }
    if (change.transaction() == null && warned.add(change.table())) {
      LOG.warn(
          "Changes of table {} name no transaction, so they are written as they come. Set"
              + " provide.transaction.metadata=true on the source connector.",
          change.table());
    }
    return change.transaction();
  }

  /** Sorts in the transaction's order. The rest keeps apart changes that were numbered alike. */
  static String idOf(Change change, TransactionMetadata metadata) {
    String key = hashedText(Arrays.asList(change.key().toArray()));
    String what = change.table() + " " + key + " " + change.identity().text();
    return Position.of(metadata.order(), Integer.toUnsignedLong(what.hashCode())).text();
  }

  /** A stored form: a change that comes again after an upgrade must get the id that it has. */
  private static String hashedText(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Staging::hashedText).collect(Collectors.joining(", ", "[", "]"));
    } else if (value instanceof Interval span) {
      return "Interval[months=%s, days=%s, micros=%s]"
          .formatted(span.months(), span.days(), span.micros());
    }
    return value instanceof Bytes bytes
        ? HexFormat.of().formatHex(bytes.array())
        : String.valueOf(value);
  }

  private void warnOfPartitions(TransactionEnd end) {
    if (end.coordinates().partition() > 0 && warned.add(end.coordinates().topic())) {
      LOG.warn(
          "Transaction topic {} has several partitions. Transactions stay whole, and those that"
              + " touch the same row keep their order, but one can be published before an earlier"
              + " one of which no record has come yet. One partition gives exact commit order.",
          end.coordinates().topic());
    }
  }

  /** The first transactions in commit order. */
  List<StagedTransaction> ordered(int limit) throws SQLException {
    return session.page(byOrder(), Row.of(connector, ""), limit).stream()
        .takeWhile(row -> connector.equals(row.get(0)))
        .map(StagedTransaction::of)
        .toList();
  }

  /** The first of those with no position in that order yet, by the offsets of their ENDs. */
  List<StagedTransaction> unordered(int limit) throws SQLException {
    boolean withNulls = session.dialect().syntax().mustOrderByNullColumns();
    return ownTransactions()
        .where("{commit_order} IS NULL")
        .orderBy(withNulls ? "{commit_order}, {end_offset}" : "{end_offset}")
        .limit(limit)
        .rows()
        .stream()
        .map(StagedTransaction::of)
        .toList();
  }

  private @Nullable StagedTransaction latest() throws SQLException {
    Object order = ownTransactions().max(transactions.column("commit_order"));
    List<Row> found =
        order == null
            ? List.of()
            : Cells.find(session, byOrder(), List.of(Row.of(connector, order)));
    return found.isEmpty() ? null : StagedTransaction.of(found.get(0));
  }

  private SqlTable byOrder() {
    return transactions.withKey(List.of(transactions.key().get(0), transactions.columns().get(2)));
  }

  /**
   * How many transactions are staged, where they are more than were just read. Counting takes as
   * long as they are many, so it waits until that many have been read anyway. Meanwhile the last
   * count is carried on with this task's own changes.
   */
  long length(int justRead) throws SQLException {
    readSinceCount += justRead;
    if (readSinceCount >= length) {
      setLength(ownTransactions().count());
    }
    return Math.max(length, justRead);
  }

  void setLength(long known) {
    length = known;
    readSinceCount = 0;
  }

  void addToLength(long transactions) {
    length += transactions;
  }

  private Select ownTransactions() {
    return Select.from(session, transactions).where("{connector} = ?", connector);
  }

  CollectionNames names() throws SQLException {
    return new CollectionNames(topics(), options.subscribed());
  }

  private Map<String, String> topics() throws SQLException {
    return Cells.under(session, collections, connector).stream()
        .collect(Collectors.toMap(row -> row.text(1), row -> row.text(2)));
  }
}
