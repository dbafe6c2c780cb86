package io.afterimage.dialect.sqlite;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.Syntax;
import io.afterimage.sql.syntax.ViewDialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** SQLite, where a type belongs to each value and not to its column. */
record SqliteViews(Syntax syntax) implements ViewDialect {
  /**
   * A copy of a column has no collation. A compound query takes it, and so shows if there is one.
   */
  @Override
  public Optional<String> losesCollation(String table, String column) {
    return Optional.of(
        "SELECT count(*) <> 3 FROM (SELECT %s FROM %s WHERE 0 UNION VALUES ('a'), ('A'), ('a '))"
            .formatted(column, table));
  }

  @Override
  public boolean temporaryScratch() {
    return true;
  }

  @Override
  public String createScratch(String table, Map<String, String> declared, String select) {
    return "CREATE TEMPORARY TABLE IF NOT EXISTS " + table + " AS " + emptyCopy(declared, select);
  }

  /** This takes away the affinity by which a column converts what it is compared with. */
  @Override
  public String asComputed() {
    return "+";
  }

  @Override
  public String notDistinct(String first, String second) {
    return first + " IS " + second;
  }

  @Override
  public List<String> identity(ResultColumn column, String value) {
    return List.of(value, "typeof(" + value + ")");
  }

  @Override
  public String rowId() {
    return "_rowid_";
  }

  @Override
  public SurplusStatement find(SurplusRows surplus, String column) {
    return new SurplusStatement(
        "SELECT t.%s FROM %s d CROSS JOIN %s t WHERE d._rowid_ = ? AND %s LIMIT ?"
            .formatted(
                column,
                surplus.changes(),
                surplus.table(),
                isCopy(surplus, "t", source -> "d." + source)),
        1);
  }

  @Override
  public boolean isSyntaxError(SQLException error) {
    return String.valueOf(error.getMessage()).matches("(?s).*(syntax error|unrecognized token).*");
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

  @Override
  public boolean mayBeFloating(ResultColumn sum) {
    return true;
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
