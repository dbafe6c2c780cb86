package io.afterimage.change.entry;

import io.afterimage.types.Row;
import java.util.List;

/**
 * Compares a table's rows by what they mean, since its database may store a value in another form.
 */
@FunctionalInterface
public interface RowEquality {
  /** The indexes of the columns outside the key in which two rows differ. */
  List<Integer> differences(Row one, Row other);
}
