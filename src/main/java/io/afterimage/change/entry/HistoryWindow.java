package io.afterimage.change.entry;

import io.afterimage.types.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * As much of a key's changelog as a batch needs.
 *
 * @param settled the entry before {@code open}, which nothing in the batch can change
 * @param open the entries from there on, in order of position
 * @param adopted the row that the state held before the key's first entry
 */
public record HistoryWindow(
    @Nullable ChangelogEntry settled, List<ChangelogEntry> open, @Nullable Row adopted) {
  public static final HistoryWindow EMPTY = new HistoryWindow(null, List.of(), null);

  /** The history of a key whose new changes all come after this entry. */
  public static HistoryWindow after(ChangelogEntry last) {
    return new HistoryWindow(last, List.of(), null);
  }

  /** The key's last entry. */
  public @Nullable ChangelogEntry last() {
    return open.isEmpty() ? settled : open.get(open.size() - 1);
  }
}
