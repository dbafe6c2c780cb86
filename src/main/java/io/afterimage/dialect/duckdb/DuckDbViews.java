package io.afterimage.dialect.duckdb;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.Syntax;
import io.afterimage.sql.syntax.ViewDialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** DuckDB, which answers a join by scanning columns, so that an index would only slow writes. */
record DuckDbViews(Syntax syntax) implements ViewDialect {
  @Override
  public boolean temporaryScratch() {
    return false;
  }

  @Override
  public Optional<String> orderedIndex(List<ResultColumn> columns) {
    return Optional.empty();
  }

  @Override
  public List<String> identity(ResultColumn column, String value) {
    return List.of(column.type().equals("interval") ? "CAST(" + value + " AS text)" : value);
  }

  @Override
  public String rowId() {
    return "rowid";
  }

  @Override
  public SurplusStatement find(SurplusRows surplus, String column) {
    return new SurplusStatement(
        """
        SELECT t.%s FROM %s t JOIN (%s) d ON %s
        QUALIFY ROW_NUMBER() OVER (PARTITION BY d.row_id) <= d.copies"""
            .formatted(
                column,
                surplus.table(),
                surplus.query(),
                isCopy(surplus, "t", source -> "d." + source)),
        0);
  }

  @Override
  public boolean isSyntaxError(SQLException error) {
    return String.valueOf(error.getMessage()).contains("Parser Error");
  }

  @Override
  public String numberText(String number, ResultColumn sum) {
    return "CAST(CAST(%s AS %s) AS text)".formatted(number, sum.floating() ? "float8" : sum.type());
  }

  @Override
  public String dividend(String text, ResultColumn sum) {
    return "CAST(" + text + " AS float8)";
  }
}
