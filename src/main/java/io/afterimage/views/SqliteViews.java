package io.afterimage.views;

import io.afterimage.views.Term.Aggregate;
import io.afterimage.views.Term.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** SQLite, where a type belongs to each value and not to its column. */
final class SqliteViews implements ViewDialect {
  /**
   * A copy of a column has no collation. A compound query takes it, and so shows if there is one.
   */
  @Override
  public void validate(Workspace work, Query query) throws SQLException {
    List<Term> compared = new ArrayList<>(query.groups());
    query
        .outputs()
        .forEach(
            output ->
                output
                    .term()
                    .find(Aggregate.class)
                    .filter(Aggregate::extreme)
                    .forEach(compared::add));
    query
        .sources()
        .forEach(source -> source.link().forEach(l -> compared.add(Term.of(l.own(), l.parent()))));
    for (Field field : compared.stream().flatMap(term -> term.find(Field.class)).toList()) {
      String column = work.dialect.quote(field.column().name());
      String table =
          work.dialect.quote(query.sources().get(field.source()).layout().state().name());
      String spellings =
          "SELECT count(*) FROM (SELECT %s FROM %s WHERE 0 UNION VALUES ('a'), ('A'), ('a '))";
      new ViewErrors(query.name())
          .when(
              !work.text(spellings.formatted(column, table)).equals("3"),
              "grouping, joining or taking an extreme by "
                  + column
                  + ", which has a COLLATE clause,");
    }
  }

  @Override
  public boolean temporaryScratch() {
    return true;
  }

  @Override
  public String is() {
    return " IS ";
  }

  @Override
  public List<String> identity(ResultColumn slot, String value) {
    return List.of(value, "typeof(" + value + ")");
  }

  @Override
  public String rowId() {
    return "_rowid_";
  }

  @Override
  public void removeCopies(Workspace work, MultisetTable bag) throws SQLException {
    bag.removeOneByOne(
        """
        DELETE FROM %1$s WHERE _rowid_ IN (
          SELECT t._rowid_ FROM %2$s d CROSS JOIN %1$s t WHERE d._rowid_ = ? AND %3$s LIMIT ?)"""
            .formatted(bag.table(), bag.changes(), bag.match("t", column -> "d." + column)));
  }

  @Override
  public String addend(String value) {
    return "(" + value + ") + 0";
  }

  @Override
  public String numberText(String number, ResultColumn sum) {
    return "NULLIF(quote(" + number + "), 'NULL')";
  }

  @Override
  public boolean floating(String numberText, ResultColumn sum) {
    return !numberText.chars().allMatch(c -> c == '-' || Character.isDigit(c));
  }

  /** Adding zero reads '3' as an integer and '3.0' as a real, as their addends were. */
  @Override
  public String sum(String text, ResultColumn sum) {
    return "(replace(NULLIF(" + text + ", 'NaN'), 'Infinity', '9e999') + 0)";
  }

  @Override
  public String dividend(String text, ResultColumn sum) {
    return "CAST(" + sum(text, sum) + " AS REAL)";
  }
}
