package io.afterimage.views.parse;

import io.afterimage.sql.TableName;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query as it was written, with no name resolved yet. The queries of its WITH clause stand where
 * they are read.
 *
 * @param blocks those that UNION ALL joins
 * @param columnNames as written, with their quotes; they replace the first of the select list's
 */
public record ParsedView(List<Block> blocks, List<String> columnNames) {

  /** One SELECT. */
  public record Block(
      boolean distinct,
      List<SelectEntry> items,
      List<From> from,
      Term where,
      List<Term> groupBy,
      Term having) {}

  /** An entry of the select list. */
  public sealed interface SelectEntry {}

  /** All columns, or all of one table. */
  public record Star(@Nullable String table) implements SelectEntry {}

  /**
   * One expression.
   *
   * @param alias as written, with its quotes
   * @param text the expression as written
   */
  public record Value(Term term, @Nullable String alias, String text) implements SelectEntry {}

  /** An entry of FROM, and how it joins those before it. */
  public record From(
      FromEntry entry,
      @Nullable String alias,
      JoinType join,
      Term on,
      List<String> using,
      boolean natural) {}

  /** What stands in FROM. */
  public sealed interface FromEntry {}

  /** A table or another view. */
  public record NamedTable(TableName name) implements FromEntry {}

  public record DerivedTable(ParsedView query) implements FromEntry {}

  public record NestedJoin(List<From> from) implements FromEntry {}

  /** A column as the user wrote it, without its quotes. */
  public record Name(@Nullable String table, String column) implements Term {
    @Override
    public String sql() {
      return table == null ? column : table + "." + column;
    }
  }

  /** A subquery within an expression. */
  public record NestedQuery(ParsedView query, boolean exists) implements Term {
    @Override
    public String sql() {
      return "(SELECT 1)";
    }
  }

  /** The name without the quotes around it. */
  public static String unquote(String identifier) {
    if (!identifier.startsWith("\"") && !identifier.startsWith("`")) {
      return identifier;
    }
    String quote = identifier.substring(0, 1);
    return identifier.substring(1, identifier.length() - 1).replace(quote + quote, quote);
  }

  ParsedView withColumnNames(List<String> names) {
    return new ParsedView(
        blocks, Stream.concat(names.stream(), columnNames.stream().skip(names.size())).toList());
  }

  /** The tables and views that it names, as often as it reads them. */
  public Stream<TableName> tables() {
    return allBlocks()
        .flatMap(block -> entries(block.from()))
        .flatMap(
            from -> from.entry() instanceof NamedTable t ? Stream.of(t.name()) : Stream.empty());
  }

  /** All that reaches the database as the user wrote it, with one name in place of each column. */
  public Stream<String> expressions() {
    return allBlocks()
        .flatMap(ParsedView::terms)
        .map(term -> term.replace(each -> each instanceof Name ? Term.of("x") : null).sql())
        .distinct();
  }

  private Stream<Block> allBlocks() {
    return blocks.stream()
        .flatMap(
            block -> Stream.concat(Stream.of(block), nested(block).flatMap(q -> q.allBlocks())));
  }

  private static Stream<ParsedView> nested(Block block) {
    return Stream.concat(
        entries(block.from())
            .flatMap(
                f -> f.entry() instanceof DerivedTable d ? Stream.of(d.query()) : Stream.empty()),
        terms(block).flatMap(term -> term.find(NestedQuery.class)).map(NestedQuery::query));
  }

  private static Stream<Term> terms(Block block) {
    return Stream.of(
            block.items().stream()
                .flatMap(
                    item -> item instanceof Value value ? Stream.of(value.term()) : Stream.empty()),
            entries(block.from()).map(From::on),
            block.groupBy().stream(),
            Stream.of(block.where(), block.having()))
        .flatMap(terms -> terms);
  }

  /** The entries, and those within their parentheses. */
  static Stream<From> entries(List<From> list) {
    return list.stream()
        .flatMap(
            from ->
                from.entry() instanceof NestedJoin nested
                    ? Stream.concat(Stream.of(from), entries(nested.from()))
                    : Stream.of(from));
  }
}
