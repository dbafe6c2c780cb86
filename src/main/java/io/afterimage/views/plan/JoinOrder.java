package io.afterimage.views.plan;

import io.afterimage.sql.SqlColumn;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.ColumnRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds the order in which to join a planned query's sources, so that each is reached from those
 * before it by an equality, wherever the join starts.
 */
public record JoinOrder(Query query) {

  /**
   * One more source of the join.
   *
   * @param optional whether it is a left join. If not, its ON must hold as WHERE does.
   * @param keys equalities that hold for its rows, with its own value on the left
   */
  public record JoinStep(Source source, boolean optional, List<Equality> keys) {
    /** Those that an index on the source can serve. */
    public List<Equality> indexed() {
      return keys.stream().filter(key -> Conditions.asColumn(key.left()).isPresent()).toList();
    }

    List<SqlColumn> columns() {
      return columnsOf(keys.stream().map(Equality::left)).stream().map(ColumnRef::column).toList();
    }
  }

  /** The other sources, for the rows that hold a row of this one. */
  public List<JoinStep> from(int start) {
    Set<Integer> present = present(start);
    List<Equality> equalities = equalities(present);
    List<JoinStep> steps = new ArrayList<>();
    Set<Integer> joined = new HashSet<>(Set.of(start));
    while (joined.size() < query.sources().size()) {
      JoinStep next =
          query.sources().stream()
              .filter(source -> !joined.contains(source.id()))
              .filter(source -> present.contains(source.id()) || mayFollow(source, joined))
              .map(
                  source ->
                      present.contains(source.id())
                          ? new JoinStep(source, false, reaching(source.id(), joined, equalities))
                          : new JoinStep(
                              source,
                              true,
                              reaching(source.id(), joined, Conditions.equalities(source.on()))))
              .min(Comparator.comparing(this::rank))
              .orElseThrow();
      steps.add(next);
      joined.add(next.source().id());
    }
    return steps;
  }

  /** The sources that cannot be NULL in a row that holds a row of this one. */
  public Set<Integer> present(int start) {
    Set<Integer> present = new TreeSet<>(Set.of(start));
    query.sources().stream().filter(each -> !each.left()).forEach(each -> present.add(each.id()));
    List<Integer> required;
    do {
      required = conditions(present).flatMap(Conditions::notNull).map(ColumnRef::source).toList();
    } while (present.addAll(required));
    return present;
  }

  /**
   * The step from a left join's table back to the source whose rows it completes, with the parent's
   * columns on the left. Empty where its ON equates none.
   */
  public Optional<JoinStep> parentOf(int left) {
    List<Equality> equalities = Conditions.equalities(query.sources().get(left).on());
    return query.sources().subList(0, left).stream()
        .map(parent -> new JoinStep(parent, false, reaching(parent.id(), Set.of(left), equalities)))
        .map(step -> new JoinStep(step.source(), false, step.indexed()))
        .filter(step -> !step.keys().isEmpty())
        .min(Comparator.comparing(this::rank));
  }

  /** The columns by which any of these orders finds rows. */
  Stream<Plan.JoinColumns> joinColumns() {
    return query.sources().stream()
        .flatMap(
            start ->
                Stream.concat(
                    from(start.id()).stream(),
                    start.left() ? parentOf(start.id()).stream() : Stream.empty()))
        .map(step -> new Plan.JoinColumns(step.source().relation(), step.columns()));
  }

  private Stream<Term> conditions(Set<Integer> present) {
    return Stream.concat(
        present.stream().map(index -> query.sources().get(index).on()), Stream.of(query.where()));
  }

  private List<Equality> equalities(Set<Integer> present) {
    return conditions(present).flatMap(each -> Conditions.equalities(each).stream()).toList();
  }

  private static boolean mayFollow(Source source, Set<Integer> joined) {
    return source.on().sources().stream().allMatch(id -> id == source.id() || joined.contains(id));
  }

  private static List<Equality> reaching(int source, Set<Integer> joined, List<Equality> all) {
    return all.stream()
        .filter(each -> each.left().sources().equals(Set.of(source)))
        .filter(
            each -> !each.right().sources().isEmpty() && joined.containsAll(each.right().sources()))
        .distinct()
        .toList();
  }

  /** How far a step may multiply the rows, as far as keys tell. Statistics would go stale. */
  private enum Reach {
    ONE_ROW,
    /** Those that refer to a row which is joined already. */
    CHILDREN,
    EQUAL_VALUES,
    /** A left join drops no row, and so goes behind those that may. */
    OPTIONAL,
    EQUAL_EXPRESSIONS,
    ALL_ROWS
  }

  private Reach rank(JoinStep step) {
    if (step.optional()) {
      return Reach.OPTIONAL;
    } else if (step.indexed().isEmpty()) {
      return step.keys().isEmpty() ? Reach.ALL_ROWS : Reach.EQUAL_EXPRESSIONS;
    } else if (holdsKey(step.indexed().stream().map(Equality::left))) {
      return Reach.ONE_ROW;
    }
    return holdsKey(step.indexed().stream().map(Equality::right))
        ? Reach.CHILDREN
        : Reach.EQUAL_VALUES;
  }

  private boolean holdsKey(Stream<Term> values) {
    List<ColumnRef> columns =
        columnsOf(values).stream().map(ref -> new ColumnRef(ref.source(), ref.column())).toList();
    return query.sources().stream().anyMatch(s -> !s.keyless() && columns.containsAll(s.key()));
  }

  private static List<ColumnRef> columnsOf(Stream<Term> values) {
    return values.flatMap(value -> Conditions.asColumn(value).stream()).distinct().toList();
  }
}
