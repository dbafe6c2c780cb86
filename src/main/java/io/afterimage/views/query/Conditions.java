package io.afterimage.views.query;

import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Sequence;
import io.afterimage.views.query.Term.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds conditions, and tells from their shape what must hold where they are true. */
public final class Conditions {
  private Conditions() {}

  /** Two values that a condition equates. Either can stand beside an equals sign as it is. */
  public record Equality(Term left, Term right) {
    public Term term() {
      return Term.of(left, " = ", right);
    }

    /** It and its mirror image. */
    public Stream<Equality> bothWays() {
      return Stream.of(this, new Equality(/* left= */ right, /* right= */ left));
    }
  }

  public static Term and(Term... conditions) {
    return and(List.of(conditions));
  }

  public static Term and(List<Term> conditions) {
    return conditions.stream()
        .filter(condition -> !condition.equals(Text.TRUE))
        .map(Conditions::bare)
        .reduce((a, b) -> Term.of(a.inParentheses(), " AND ", b.inParentheses()))
        .orElse(Text.TRUE);
  }

  /** The condition of USING with one more column. Its shape is part of stored signatures. */
  public static Term using(Term earlier, Equality next) {
    Object start = earlier.equals(Text.TRUE) ? "" : Term.of(earlier, " AND ");
    return Term.of(start, next.left(), " = ", next.right());
  }

  /** The parts that AND joins. */
  public static List<Term> conjuncts(Term condition) {
    Term term = bare(condition);
    List<Term> parts = term.parts();
    List<Term> found = new ArrayList<>();
    if (isInfix(term, " AND ")) {
      found.addAll(conjuncts(parts.get(0)));
      found.addAll(conjuncts(parts.get(2)));
    } else if (parts.size() == 4 && parts.get(2).equals(new Text(" = "))) {
      parts.get(0).parts().stream().limit(1).map(Conditions::conjuncts).forEach(found::addAll);
      found.add(new Sequence(parts.subList(1, 4)));
    } else if (!term.equals(Text.TRUE)) {
      found.add(term);
    }
    return found;
  }

  /** The conjunct, if it is an equality of two single values. */
  public static Optional<Equality> asEquality(Term conjunct) {
    return Optional.of(conjunct)
        .filter(term -> isInfix(term, " = "))
        .map(term -> new Equality(term.parts().get(0), term.parts().get(2)))
        .filter(both -> fields(both.left()).size() == 1 && fields(both.right()).size() == 1);
  }

  /** The equalities that it implies, each both ways. One in every arm of an OR is among them. */
  public static List<Equality> equalities(Term condition) {
    List<Equality> found = new ArrayList<>();
    for (Term conjunct : conjuncts(condition)) {
      asEquality(conjunct).ifPresent(equality -> equality.bothWays().forEach(found::add));
      if (isInfix(conjunct, " OR ")) {
        List<Equality> other = equalities(conjunct.parts().get(2));
        equalities(conjunct.parts().get(0)).stream().filter(other::contains).forEach(found::add);
      }
    }
    return found;
  }

  /** Columns that cannot be NULL where it is true. */
  public static Stream<ColumnRef> notNull(Term condition) {
    Stream<Term> tested =
        conjuncts(condition).stream()
            .filter(Conditions::isNotNullTest)
            .map(test -> test.parts().get(0));
    return Stream.concat(tested, equalities(condition).stream().map(Equality::left))
        .flatMap(term -> asColumn(term).stream());
  }

  /** The column that a term is, also behind the cast to text that changes nothing for an index. */
  public static Optional<ColumnRef> asColumn(Term term) {
    Term bare = bare(term);
    if (bare.parts().size() == 2 && bare.parts().get(1).equals(new Text("::text"))) {
      return asColumn(bare.parts().get(0)).filter(ref -> ref.column().type().kind().isText());
    }
    return bare instanceof ColumnRef ref ? Optional.of(ref) : Optional.empty();
  }

  /** What it divides by, and the arguments of other calls that fail on zero. */
  public static Stream<Term> divisors(Term term) {
    return term.find(Sequence.class)
        .flatMap(
            each -> {
              if (isInfix(each, " / ") || isInfix(each, " % ")) {
                return Stream.of(each.parts().get(2));
              }
              boolean fails =
                  each.parts().size() == 3
                      && each.parts().get(0) instanceof Text call
                      && call.sql().matches("(mod|div|ln|log\\d*|pow|power|sqrt)\\(");
              return fails ? Stream.of(each.parts().get(1)) : Stream.empty();
            });
  }

  /** Whether it holds a {@code ||} that no parentheses enclose. */
  public static boolean hasOpenPipes(Term term) {
    return isInfix(term, " || ")
        || (entries(term).isEmpty() && term.parts().stream().anyMatch(Conditions::hasOpenPipes));
  }

  /** Where {@code ||} is OR, the shape around one is wrong. This hides that shape. */
  public static Term opaqueAroundPipes(Term whole) {
    return whole.replace(
        term -> {
          boolean read = Stream.of(" AND ", " OR ", " = ").anyMatch(each -> isInfix(term, each));
          return (read || isNotNullTest(term)) && hasOpenPipes(term) ? Term.of(term) : null;
        });
  }

  private static boolean isNotNullTest(Term term) {
    return term.parts().size() == 2 && term.parts().get(1).equals(new Text(" IS NOT NULL"));
  }

  /** The term without parentheses around the whole. */
  public static Term bare(Term term) {
    List<Term> entries = entries(term);
    return entries.size() == 1 ? bare(entries.get(0)) : term;
  }

  /** The fields of a row such as {@code (a, b)}, or else the term alone. */
  public static List<Term> fields(Term term) {
    List<Term> entries = entries(bare(term));
    return entries.isEmpty() ? List.of(term) : entries;
  }

  /** Those of a {@link Term#row}, and none for any other term. */
  private static List<Term> entries(Term term) {
    List<Term> parts = term.parts();
    return parts.size() == 3 && parts.get(0).equals(new Text("("))
        ? parts.get(1).parts().stream().map(entry -> entry.parts().get(1)).toList()
        : List.of();
  }

  private static boolean isInfix(Term term, String operator) {
    return term.parts().size() == 3 && term.parts().get(1).equals(new Text(operator));
  }
}
