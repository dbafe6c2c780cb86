package io.afterimage.verify;

import io.afterimage.change.SourceStream;
import io.afterimage.error.BadRecordException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.store.table.StoredTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares state tables with the source's own, in a database of any kind. */
public final class SourceCheck {
  /**
   * How to compare.
   *
   * @param table the source's table, where the events do not give its name
   * @param skipped the columns to leave out
   * @param maxLag how long a row may differ before that counts
   * @param limit how many findings are kept to be shown
   */
  public record Options(@Nullable String table, Set<String> skipped, Duration maxLag, int limit) {}

  /** An error of the source, as opposed to one of the destination. */
  public static final class SourceFailure extends SQLException {
    private static final long serialVersionUID = 1L;

    SourceFailure(SQLException error) {
      super(error.getMessage(), error.getSQLState(), error.getErrorCode(), error);
    }
  }

  private final Session destination;
  private final Session source;
  private final Options options;
  private final LongConsumer progress;

  public SourceCheck(Session destination, Session source, Options options, LongConsumer progress) {
    this.destination = destination;
    this.source = source;
    this.options = options;
    this.progress = progress;
  }

  /** Compares one table. Call it outside a transaction, since it must see both sides change. */
  public Findings compare(TableLayout layout) throws SQLException {
    Findings findings = new Findings(layout, Findings.CheckKind.SOURCE, options.limit());
    StoredTable table = destination.inSnapshot(() -> new StoredTable(destination, layout));
    Optional<String> lack = destination.inSnapshot(() -> table.lack(layout.state()));
    if (lack.isPresent()) {
      return findings.stoppedBy(lack.get());
    }
    List<String> names =
        options.table() != null
            ? List.of(options.table())
            : table.rules().streams().stream().map(SourceStream::table).distinct().toList();
    List<SourceTable> sources = find(names, layout);
    if (sources.isEmpty()) {
      return findings.stoppedBy(
          "the source has no table "
              + String.join(" or ", names)
              + "; name it with --source-table");
    }
    for (SourceTable found : sources) {
      if (found.table().key().size() < layout.keyColumns().length || found.indexes().isEmpty()) {
        return findings.stoppedBy(
            "the source's table "
                + found.table().name()
                + " lacks the key's columns, or has other types");
      }
    }
    noteColumnsLeftOut(sources.get(0), layout, findings);
    boolean allShards = sources.size() == names.size();
    if (!allShards) {
      findings.note("other shards feed it too, so rows that this source lacks are not counted");
    }
    TablePair pair =
        new TablePair(
            destination, layout, sources, allShards, options.maxLag(), findings, progress);
    try {
      if (layout.hasKey()) {
        new KeyedComparison(pair).run();
      } else {
        new KeylessComparison(pair).run();
      }
    } catch (BadRecordException unreadable) {
      findings.stoppedBy(unreadable.problem() + "; leave it out with --skip-column");
    }
    return findings;
  }

  private List<SourceTable> find(List<String> names, TableLayout layout) throws SourceFailure {
    try {
      source.allowLongStatements();
      return source.inSnapshot(() -> inspect(names, layout));
    } catch (SQLException e) {
      throw new SourceFailure(e);
    }
  }

  /** The names of several shards may lead to the same table of this source. */
  private List<SourceTable> inspect(List<String> names, TableLayout layout) throws SQLException {
    Map<TableName, SourceTable> tables = new LinkedHashMap<>();
    for (String name : names) {
      SourceTable.find(source, name)
          .ifPresent(
              found ->
                  tables.put(
                      found.name(), SourceTable.of(source, found, layout, options.skipped())));
    }
    return List.copyOf(tables.values());
  }

  private static void noteColumnsLeftOut(
      SourceTable source, TableLayout layout, Findings findings) {
    List<String> names =
        IntStream.range(0, layout.columns().size())
            .filter(index -> !source.indexes().contains(index))
            .mapToObj(index -> layout.columns().get(index).name())
            .toList();
    if (!names.isEmpty()) {
      findings.note(
          "not compared (skipped, not in the source, or of another type there): "
              + String.join(", ", names));
    }
  }
}
