package io.afterimage.views.maintain;

import static io.afterimage.views.query.Query.alias;
import static java.util.stream.Collectors.joining;

import io.afterimage.util.LruCache;
import io.afterimage.views.plan.JoinOrder;
import io.afterimage.views.plan.JoinOrder.JoinStep;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Builds a query's FROM and WHERE: for all its rows, and for what some rows of one table
 * contribute.
 *
 * <p>The rows K of table T contribute Q(T) - Q(T without K). A write that touches only K leaves the
 * second term alone, so its change to Q is their contribution after it minus that before it. Where
 * a write touches several sources, their rows are taken out of one after another, and the
 * differences add up. No new row is then ever joined to an old one.
 *
 * <p>In {@code orders LEFT JOIN shops}, shop 7 contributes +1 for each of its orders joined to it,
 * and -1 for the same order with NULLs, which is what the join would give without shop 7.
 */
final class Joins {
  /** Rows of the join, each counting {@code weight} times. */
  record Signed(int weight, String fromWhere) {}

  private static final int MAX_REMEMBERED = 64;

  private final Query query;
  private final JoinOrder order;
  private final Workspace work;

  /** Every write asks for the same ones twice, and each takes a search for the join's order. */
  private final LruCache<List<Object>, List<Signed>> contributions = new LruCache<>(MAX_REMEMBERED);

  Joins(Query query, Workspace work) {
    this.query = query;
    this.order = new JoinOrder(query);
    this.work = work;
  }

  String all() {
    StringBuilder from = new StringBuilder(" FROM " + table(query.source(0)));
    for (JoinStep step : order.from(0)) {
      from.append(step.optional() ? " LEFT JOIN " : " JOIN ")
          .append(table(step.source()))
          .append(" ON ")
          .append(step.optional() ? step.source().on().sql() : equal(step.keys()));
    }
    return from + where(0, source -> "(" + source.on().sql() + ")", List.of());
  }

  /**
   * What the touched rows of a relation contribute.
   *
   * @param takenOut the relations whose touched rows are to be left out
   */
  List<Signed> contribution(Relation relation, List<Relation> takenOut) {
    return contributions.get(
        List.of(relation, List.copyOf(takenOut)), key -> differences(relation, takenOut));
  }

  private List<Signed> differences(Relation relation, List<Relation> takenOut) {
    List<Signed> parts = new ArrayList<>();
    for (Source source : query.sources()) {
      if (source.relation().equals(relation)) {
        DeltaJoin delta = new DeltaJoin(source, takenOut);
        parts.add(new Signed(1, delta.matched()));
        if (!order.present(0).contains(source.id())) {
          parts.add(new Signed(-1, delta.displaced()));
        }
      }
    }
    return parts;
  }

  /** One difference. It starts at the touched rows, so every other table is reached by index. */
  private final class DeltaJoin {
    private final Source changed;
    private final List<Relation> takenOut;
    private final String touched;

    DeltaJoin(Source changed, List<Relation> takenOut) {
      this.changed = changed;
      this.takenOut = takenOut;
      this.touched = work.touched(changed.relation());
    }

    /** The rows of the join that hold a touched row. With no key, those rows are the touched. */
    String matched() {
      return changed.keyless()
          ? join(touched + " " + alias(changed.id()), changed, List.of())
          : join(touchedRows(), changed, List.of(isTouchedKey()));
    }

    /** The NULL-extended rows that a left join would give, were the touched rows not there. */
    String displaced() {
      // Scalar subqueries, since a planner may answer EXISTS by reading the whole table.
      String partners = "SELECT 1 FROM " + table(changed) + " WHERE " + on(changed);
      String onlyTouched =
          "(%s) IS NULL AND (%s) IS NOT NULL"
              .formatted(
                  work.limit(partners + " AND " + untouched(changed), 1), work.limit(partners, 1));
      JoinStep parent = order.parentOf(changed.id()).orElse(null);
      if (parent == null) {
        return join(table(query.source(0)), query.source(0), List.of(onlyTouched));
      }
      List<String> values = new ArrayList<>();
      List<String> matches = new ArrayList<>();
      for (Equality key : parent.keys()) {
        matches.add(key.left().sql() + " = reached.v" + values.size());
        values.add(key.left().sql() + " AS v" + values.size());
      }
      String reached =
          "(SELECT DISTINCT %s FROM %s WHERE %s AND %s) reached"
              .formatted(
                  String.join(", ", values),
                  touchedRows() + then(parent.source(), equal(parent.keys())),
                  isTouchedKey(),
                  equal(parent.keys()));
      String by = String.join(" AND ", matches);
      return join(reached + then(parent.source(), by), parent.source(), List.of(by, onlyTouched));
    }

    /** Joins the other sources to the first. Unless it is the changed one, that one is all NULL. */
    private String join(String first, Source start, List<String> conditions) {
      StringBuilder from = new StringBuilder(" FROM " + first);
      for (JoinStep step : order.from(start.id())) {
        Source source = step.source();
        String right =
            step.indexed().isEmpty() ? table(source) : probe(source, equal(step.indexed()));
        if (source.id() == changed.id()) {
          String none = work.limit("SELECT * FROM " + work.table(source.relation()), 0);
          from.append(" LEFT JOIN (%s) %s ON 1 = 1".formatted(none, alias(source.id())));
        } else if (step.optional()) {
          from.append(" LEFT JOIN ").append(right).append(" ON ").append(on(source));
          from.append(" AND ").append(equal(step.indexed()));
        } else {
          from.append(work.viewDialect.thenJoin()).append(right);
        }
      }
      return from + where(start.id(), this::on, conditions);
    }

    /** The join's condition, without the touched rows where they were taken out before. */
    private String on(Source source) {
      boolean without =
          takenOut.contains(source.relation())
              || (source.id() < changed.id() && source.relation().equals(changed.relation()));
      return "(" + source.on().sql() + ")" + (without ? " AND " + untouched(source) : "");
    }

    private String untouched(Source source) {
      String rows = work.touched(source.relation()) + " u";
      return "CASE WHEN %s THEN 0 ELSE 1 END = 1"
          .formatted(
              work.viewDialect.isIn(key(source, alias(source.id())), key(source, "u"), rows));
    }

    private String touchedRows() {
      return touched + " k" + then(changed, isTouchedKey());
    }

    private String isTouchedKey() {
      return key(changed, "").stream()
          .map(column -> alias(changed.id()) + column + " = k" + column)
          .collect(joining(" AND "));
    }
  }

  /**
   * The conditions of the sources that are no left joins here. The equalities that an OR only
   * implies are written out, so that the database can use them.
   */
  private String where(int start, Function<Source, String> on, List<String> more) {
    List<String> conditions = new ArrayList<>(more);
    order.present(start).forEach(index -> conditions.add(on.apply(query.source(index))));
    conditions.add("(" + query.where().sql() + ")");
    order.from(start).stream()
        .filter(step -> !step.optional() && !step.keys().isEmpty())
        .forEach(step -> conditions.add(equal(step.keys())));
    return " WHERE " + String.join(" AND ", conditions);
  }

  private List<String> key(Source source, String alias) {
    return source.relation().key().stream()
        .map(column -> alias + "." + work.column(source.relation(), column))
        .toList();
  }

  private String then(Source source, String by) {
    return work.viewDialect.thenJoin() + probe(source, by);
  }

  private String probe(Source source, String by) {
    return work.viewDialect.probe(work.table(source.relation()), alias(source.id()), by);
  }

  private String equal(List<Equality> keys) {
    return Conditions.and(keys.stream().map(this::lookup).toList()).sql();
  }

  /** The index of a stage's computed integers may serve only a value that is computed too. */
  private Term lookup(Equality key) {
    boolean integers =
        Stream.of(key.left(), key.right())
            .allMatch(
                side ->
                    Conditions.asColumn(side)
                        .filter(ref -> ref.column().type().kind().isInteger())
                        .isPresent());
    return integers
        ? Term.of(key.left(), " = ", work.viewDialect.asComputed(), key.right())
        : key.term();
  }

  private String table(Source source) {
    return work.table(source.relation()) + " " + alias(source.id());
  }
}
