package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.SourceDdl;
import io.afterimage.change.SourceStream;
import io.afterimage.change.migration.SchemaHistory;
import io.afterimage.change.migration.TableColumns;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.DoubtRecord;
import io.afterimage.store.bookkeeping.EpochRecord;
import io.afterimage.store.bookkeeping.MetadataRecord;
import io.afterimage.store.bookkeeping.SourceDdlLog;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@link SchemaHistory}, {@link DoubtRecord}, {@link MetadataRecord} and {@link
 * EpochRecord}, in its row of {@code afterimage_schemas}. While one stream feeds the table and
 * nothing is migrated, a batch neither reads nor writes that row. With several streams each batch
 * does both, to record how far each has come.
 */
public final class StoredSchemas {
  private final Session session;
  private final TableMetadata metadata;
  private final TableLayout layout;
  private final SqlTable table;
  private final SchemaHistory history;
  private final DoubtRecord doubts = new DoubtRecord();
  private final MetadataRecord metadataRecord = new MetadataRecord();
  private final EpochRecord epochs = new EpochRecord();
  private final Map<Integer, List<SourceDdl>> ddl;
  private final int streamCount;
  private @Nullable Row stored;

  StoredSchemas(Session session, TableMetadata metadata, TableLayout layout) throws SQLException {
    this.session = session;
    this.metadata = metadata;
    this.layout = layout;
    table = new Bookkeeping(session.dialect()).schemas();
    List<SourceStream> streams = metadata.streams();
    streamCount = streams.size();
    history =
        new SchemaHistory(
            new TableColumns(layout.columns(), layout::indexed, layout.privacy().erasedColumns()),
            streams);
    Position highest = metadata.progress().highest();
    for (Row row : Cells.under(session, table, layout.name())) {
      stored = RowSerializer.unpack(row.get(1));
      history.restore(stored.row(0));
      doubts.restore(stored.row(1));
      metadataRecord.restore(stored.row(2));
      epochs.restore(stored.row(3));
    }
    if (stored == null && (layout.adopted() || highest.isAfter(Position.START))) {
      for (int stream = 0; stream < streams.size(); stream++) {
        history.startWith(stream, layout.firstColumns(), highest, metadata.hasOneLog());
      }
    }
    history.extendTo(highest);
    ddl = new SourceDdlLog(session).of(streams);
    ddl.forEach(history::follow);
  }

  /** Takes it up for another batch, and says whether it could. If not, it must be read again. */
  @SuppressWarnings("ReferenceEquality") // The catalog makes one layout for each version.
  boolean resume(TableLayout now) {
    boolean current = now == layout && streamCount == 1 && metadata.streams().size() == 1;
    if (current) {
      history.extendTo(metadata.progress().highest());
    }
    return current;
  }

  public SchemaHistory history() {
    return history;
  }

  public DoubtRecord doubts() {
    return doubts;
  }

  public MetadataRecord metadataRecord() {
    return metadataRecord;
  }

  public EpochRecord epochs() {
    return epochs;
  }

  /** Notes the epoch and the row schemas of a batch, before it is written. */
  public void observe(List<Change> changes, WriteOptions options) throws SQLException {
    epochs.follow(options.epoch(), metadata.progress().latest());
    Position epoch = Position.of(options.epoch(), 0);
    Change last = null;
    int stream = 0;
    for (Change change : changes) {
      if (SchemaHistory.showsColumns(change)) {
        boolean same = last != null && last.stream().equals(change.stream());
        stream = same ? stream : metadata.idOf(change.stream());
        history.observe(change, stream, epoch.then(change.rank()));
        last = change;
      }
    }
    if (!changes.isEmpty()) {
      String topic = changes.get(changes.size() - 1).coordinates().topic();
      history.exclude(
          IntStream.of(layout.valueColumns())
              .filter(index -> !options.keeps().test(topic, layout.columns().get(index).name()))
              .boxed()
              .collect(Collectors.toSet()));
    }
    if (last != null && !history.unstreamed().isEmpty()) {
      history.excuseUnwanted(last, stream, options.keeps());
    }
    ddl.forEach(history::follow);
    if (!toRow().equals(stored)) {
      // Saving would find that too, but only once all rows were written.
      metadata.requireWholeTable();
    }
  }

  private Row toRow() {
    return Row.of(history.toRow(), doubts.toRow(), metadataRecord.toRow(), epochs.toRow());
  }

  void save() throws SQLException {
    Row now = toRow();
    if (!now.equals(stored)) {
      session.upsert(table, List.of(Row.of(layout.name(), RowSerializer.pack(now))));
      stored = now;
      if (metadata.streams().size() == 1) {
        metadata.revise();
      }
    }
  }
}
