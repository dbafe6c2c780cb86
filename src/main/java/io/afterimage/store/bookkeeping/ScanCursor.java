package io.afterimage.store.bookkeeping;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.types.Row;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where one task's search for the rows under a mark has stopped. It is kept in memory only. */
public final class ScanCursor {
  private final TableLayout layout;

  /** A row that was under the mark; null before one is found. */
  public @Nullable Row key;

  /** Whether no row before that one was. */
  public boolean isFirst;

  /** The time of the mark. Whoever puts another row under it gives it a new one. */
  public @Nullable Long raisedAt;

  public ScanCursor(TableLayout layout, @Nullable Row key) {
    this.layout = layout;
    this.key = key;
  }

  /** Whether it still holds. With another layout, the keys may have another type and order. */
  public boolean isFor(TableLayout now, @Nullable Long markRaisedAt) {
    return layout.equals(now) && Objects.equals(raisedAt, markRaisedAt);
  }
}
