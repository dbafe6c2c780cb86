package io.afterimage.schema.layout;

import io.afterimage.change.entry.RowEquality;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.types.ValueEquality;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes the {@link ValueEquality} for the rows of a table, from the real types of its columns. */
public final class Equalities {
  private static final Pattern PADDED = Pattern.compile("(?i)(n?char(acter)?|bpchar) ?(\\(.*)?");

  private Equalities() {}

  /**
   * Compares the columns at these indexes.
   *
   * @param tables the columns of each table that the rows come from, all of the same value types
   */
  public static ValueEquality of(List<Integer> compared, List<List<SqlColumn>> tables) {
    BitSet padded = new BitSet();
    for (List<SqlColumn> table : tables) {
      compared.stream()
          .filter(index -> PADDED.matcher(table.get(index).sqlType()).matches())
          .forEach(padded::set);
    }
    return new ValueEquality(
        tables.get(0).stream().map(SqlColumn::type).toList(), compared, padded);
  }

  /** Compares the state's rows outside their key. */
  public static ValueEquality of(TableLayout layout) {
    return of(
        IntStream.of(layout.valueColumns()).boxed().toList(), List.of(layout.state().columns()));
  }

  /**
   * Compares rows that were sent with rows that were stored. A value equals the substitute that its
   * column stores for it, as MySQL stores NULL for NaN.
   */
  public static RowEquality withSubstitutes(Session session, TableLayout layout) {
    ValueEquality equality = of(layout);
    List<SqlColumn> stored = new ArrayList<>(layout.state().columns());
    if (layout.keepsHistory()) {
      for (int index : layout.valueColumns()) {
        stored.set(index, layout.afterColumn(index));
      }
    }
    return (one, other) -> {
      List<Integer> differences = equality.differences(one, other);
      return differences.isEmpty()
          ? differences
          : differences.stream()
              .filter(
                  i ->
                      !Objects.equals(
                          session.asStored(stored.get(i), one.get(i)),
                          session.asStored(stored.get(i), other.get(i))))
              .toList();
    };
  }
}
