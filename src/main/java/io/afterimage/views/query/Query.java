package io.afterimage.views.query;

import static java.util.stream.Collectors.toSet;

import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One SELECT with its names resolved. In a plan it has neither DISTINCT nor a subquery. */
public record Query(
    List<Source> sources,
    Term where,
    List<Term> groups,
    Term having,
    boolean distinct,
    List<Term> outputs) {

  public Query(List<Source> sources, Term where, List<Term> outputs) {
    this(sources, where, List.of(), Text.TRUE, false, outputs);
  }

  public static String alias(int source) {
    return "t" + source;
  }

  public boolean aggregates() {
    return !groups.isEmpty() || !aggregateCalls().isEmpty();
  }

  /** The outputs and HAVING, with each group and each aggregate in them blanked out. */
  public Stream<Term> ungrouped() {
    return afterGrouping()
        .map(
            whole ->
                whole.replace(t -> groups.contains(t) || t instanceof Aggregate ? Text.ONE : null));
  }

  /** The columns that stand outside groups and aggregates, which a grouped key must determine. */
  public List<ColumnRef> dependents() {
    Set<Integer> own = ids();
    return !aggregates()
        ? List.of()
        : ungrouped()
            .flatMap(Term::columns)
            .filter(ref -> own.contains(ref.source()) && !groups.contains(ref))
            .distinct()
            .toList();
  }

  /** What tells groups apart: GROUP BY, and then the {@link #dependents}. */
  public List<Term> groupKey() {
    return Stream.concat(groups.stream(), dependents().stream()).toList();
  }

  /** Each aggregate that it computes, once. */
  public List<Aggregate> aggregateCalls() {
    return afterGrouping().flatMap(term -> term.find(Aggregate.class)).distinct().toList();
  }

  private Stream<Term> afterGrouping() {
    return Stream.concat(outputs.stream(), Stream.of(having));
  }

  /** All its expressions, those of its joins first. */
  public Stream<Term> terms() {
    return Stream.of(
            allSources().map(Source::on), Stream.of(where), groups.stream(), afterGrouping())
        .flatMap(terms -> terms);
  }

  public Source source(int id) {
    return allSources().filter(source -> source.id() == id).findFirst().orElseThrow();
  }

  /** The ids of its sources, also of those in parentheses. */
  public Set<Integer> ids() {
    return allSources().map(Source::id).collect(toSet());
  }

  /** The columns that it reads from the queries around it. */
  public Stream<ColumnRef> outerColumns() {
    Set<Integer> own = ids();
    return terms().flatMap(Term::columns).filter(ref -> !own.contains(ref.source()));
  }

  public boolean isCorrelated() {
    return outerColumns().findAny().isPresent();
  }

  /** An id above those of its own sources and its subqueries'. */
  public int nextId() {
    return terms()
        .flatMap(term -> term.find(Subquery.class))
        .map(nested -> nested.query().nextId())
        .reduce(Collections.max(ids()) + 1, Math::max);
  }

  /** Its sources, and those within their parentheses. */
  public Stream<Source> allSources() {
    return sources.stream().flatMap(Source::all);
  }

  public Query map(UnaryOperator<Term> rule) {
    return new Query(
        sources.stream().map(source -> source.map(rule)).toList(),
        rule.apply(where),
        groups.stream().map(rule).toList(),
        rule.apply(having),
        distinct,
        outputs.stream().map(rule).toList());
  }

  public Query replaceColumns(UnaryOperator<ColumnRef> rule) {
    return map(term -> term.replaceColumns(rule));
  }

  public Query withSources(List<Source> others) {
    return new Query(others, where, groups, having, distinct, outputs);
  }

  /** With others in place of the sources from the first index up to the second. */
  public Query splice(int from, int to, List<Source> others) {
    List<Source> spliced = new ArrayList<>(sources.subList(0, from));
    spliced.addAll(others);
    spliced.addAll(sources.subList(to, sources.size()));
    return withSources(spliced);
  }

  public Query withSource(int index, Source other) {
    return splice(index, index + 1, List.of(other));
  }

  public Query withWhere(Term condition) {
    return new Query(sources, condition, groups, having, distinct, outputs);
  }

  public Query withGroups(List<Term> terms) {
    return new Query(sources, where, terms.stream().distinct().toList(), having, distinct, outputs);
  }

  public Query withHaving(Term condition) {
    return new Query(sources, where, groups, condition, distinct, outputs);
  }

  public Query withDistinct(boolean now) {
    return new Query(sources, where, groups, having, now, outputs);
  }

  public Query withOutputs(List<Term> terms) {
    return new Query(sources, where, groups, having, distinct, terms);
  }
}
