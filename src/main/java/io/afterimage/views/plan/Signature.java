package io.afterimage.views.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.types.Type;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The hashes that are stored with a view and name its tables. The hashed text is a stored format:
 * change one character of it, and every user's views are built again.
 */
public final class Signature {
  private Signature() {}

  static String ofPlan(String name, List<String> columns, List<List<Query>> stages) {
    List<String> facts = new ArrayList<>(List.of(name));
    for (int i = 0; i < stages.size(); i++) {
      boolean last = i == stages.size() - 1;
      for (Query query : stages.get(i)) {
        facts.add(outputs(query.outputs(), last ? columns::get : Plan::column));
        facts.add(term(query.where()));
        facts.add(list(query.groupKey(), Signature::term));
        if (!query.having().equals(Term.Text.TRUE)) {
          facts.add("Having[%s]".formatted(term(query.having())));
        }
        query.sources().forEach(source -> facts.add(source(source)));
      }
      if (!last) {
        facts.add(relation(new Relation.Intermediate(i)));
      }
    }
    return digest(list(facts, fact -> fact));
  }

  public static String ofIndex(TableName table, List<String> columns) {
    return digest("[%s, %s]".formatted(table(table), list(columns, column -> column)));
  }

  /** Twelve hexadecimal digits that stand for the text. */
  public static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(24);
  }

  private static String outputs(List<Term> terms, IntFunction<String> name) {
    return list(
        IntStream.range(0, terms.size()).boxed().toList(),
        i -> "Output[name=%s, term=%s]".formatted(name.apply(i), term(terms.get(i))));
  }

  private static String relation(Relation relation) {
    return relation instanceof Relation.BaseTable base
        ? table(base.table().name())
        : "Stage[%s]".formatted(((Relation.Intermediate) relation).stage());
  }

  private static String source(Source source) {
    return "[%s, %s, %s, %s]"
        .formatted(
            relation(source.relation()),
            list(source.relation().identity(), Signature::column),
            source.left(),
            term(source.on()));
  }

  private static String term(Term term) {
    if (term instanceof Term.Text text) {
      return "Text[sql=%s]".formatted(text.sql());
    } else if (term instanceof Term.ColumnRef ref) {
      return "Field[source=%s, column=%s, sql=%s]"
          .formatted(ref.source(), column(ref.column()), ref.sql());
    } else if (term instanceof Term.Aggregate aggregate) {
      return "Aggregate[fold=%s%s, argument=%s]"
          .formatted(
              aggregate.function().name(),
              aggregate.distinct() ? " DISTINCT" : "",
              term(aggregate.argument()));
    } else if (term instanceof Term.Sequence sequence) {
      return "Sequence[parts=%s]".formatted(list(sequence.parts(), Signature::term));
    }
    throw new IllegalArgumentException("A resolved query cannot hold " + term);
  }

  private static String column(SqlColumn column) {
    return "SqlColumn[name=%s, type=%s, sqlType=%s]"
        .formatted(column.name(), type(column.type()), column.sqlType());
  }

  private static String type(@Nullable Type type) {
    return type == null
        ? "null"
        : "Type[kind=%s, precision=%s, scale=%s, element=%s]"
            .formatted(
                type.kind().spelling(), type.precision(), type.scale(), type(type.element()));
  }

  private static String table(TableName table) {
    return table.schema() == null ? table.name() : table.schema() + "." + table.name();
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", ", "[", "]"));
  }
}
