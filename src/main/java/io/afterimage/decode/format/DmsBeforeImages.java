package io.afterimage.decode.format;

import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Separates one table's rows from the before-images that DMS's rule {@code
 * add-before-image-columns} mixes into them, as copies of the columns with {@code BI_} in front.
 */
final class DmsBeforeImages {
  private static final String PREFIX = "BI_";

  /** The columns seen so far. DMS leaves out one that became NULL, and sends only its copy. */
  private final Set<String> columns = new HashSet<>();

  record DmsRow(@Nullable Object row, @Nullable Object before) {}

  /**
   * The rule always copies the key. So where the key has no copy, {@code BI_x} is a real column.
   *
   * @param key empty if nothing names it
   */
  DmsRow split(@Nullable Object data, Collection<String> key) {
    List<String> names = Fields.names(data);
    if (columns.size() < 2 * RecordLimits.COLUMNS) {
      columns.addAll(names);
    }
    List<String> copied = names.stream().filter(name -> Fields.has(data, PREFIX + name)).toList();
    if (copied.stream().noneMatch(name -> key.isEmpty() || key.contains(name))) {
      return new DmsRow(data, null);
    }
    boolean copiesAll = !key.isEmpty() && !key.containsAll(copied);
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    Map<String, @Nullable Object> before = new LinkedHashMap<>();
    for (String name : names) {
      String original = name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : null;
      if (original != null && !copied.contains(name) && (copiesAll || columns.contains(original))) {
        before.put(original, Fields.get(data, name));
      } else {
        row.put(name, Fields.get(data, name));
      }
    }
    return new DmsRow(row, before.values().stream().allMatch(Objects::isNull) ? null : before);
  }
}
