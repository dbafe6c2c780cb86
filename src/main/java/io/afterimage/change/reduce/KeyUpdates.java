package io.afterimage.change.reduce;

import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.TableRules;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes rows from the old keys of key updates to the new ones. The caller loads the stored updates
 * that {@link #idsIn} names, resolves the histories here, and saves those that have {@link
 * #changed}.
 *
 * <p>Say that {@code SET id = 2} moves a row with a large {@code body} from key 1. The create of
 * key 2 has only a placeholder for {@code body}, so it takes the value from the row that the delete
 * of key 1 left here. If the create comes first, key 2 is stale once the delete has come.
 */
public final class KeyUpdates {
  private final Map<String, KeyUpdate> byId = new HashMap<>();
  private final Set<String> changed = new HashSet<>();

  /** The updates whose new key was last resolved without the old row that is now known. */
  private final Set<String> stale = new HashSet<>();

  public KeyUpdates(List<KeyUpdate> stored) {
    stored.forEach(update -> byId.put(update.id(), update));
  }

  /** The ids of the key updates that these histories take part in. */
  public static List<String> idsIn(List<KeyHistory> histories) {
    Set<String> ids = new HashSet<>();
    for (KeyHistory history : histories) {
      for (ChangelogEntry half : history.keyUpdateHalves()) {
        ids.add(KeyUpdate.idOf(half));
      }
    }
    return List.copyOf(ids);
  }

  /** Resolves each history, and again as often as an old row reaches it from another. */
  public List<KeyDelta> resolve(List<KeyHistory> histories) {
    List<KeyDelta> deltas = new ArrayList<>(histories.size());
    for (KeyHistory history : histories) {
      deltas.add(history.resolve(this));
    }
    // A row can pass through several keys in one batch, and they may have come in any order.
    for (boolean again = !stale.isEmpty(); again; ) {
      again = false;
      for (int i = 0; i < histories.size(); i++) {
        if (isStale(histories.get(i))) {
          deltas.set(i, histories.get(i).resolve(this));
          again = true;
        }
      }
    }
    return deltas;
  }

  public List<KeyUpdate> changed() {
    return changed.stream().map(this::find).toList();
  }

  /** The updates whose new key is stale and was not among the histories. */
  public List<KeyUpdate> stale() {
    return stale.stream().map(this::find).toList();
  }

  /**
   * The row from which half of a key update takes its unchanged values.
   *
   * @param previous the row that the half's own key had before it
   */
  @Nullable Row donorOf(ChangelogEntry half, Row key, @Nullable Row previous, TableRules rules) {
    if (!half.isDelete()) {
      Row oldRow = takeOldRow(half, key);
      // Retention may have dropped the old row, and then the entry keeps what it took.
      return oldRow != null || RowImages.hasMissing(half.after()) ? oldRow : half.row();
    }
    Row oldRow =
        half.sentBefore() != null
            ? RowImages.complete(half, previous, false, null, rules).before()
            : previous;
    if (oldRow != null) {
      leaveOldRow(half, oldRow);
    }
    return previous;
  }

  private void leaveOldRow(ChangelogEntry delete, Row oldRow) {
    KeyUpdate update = find(KeyUpdate.idOf(delete));
    if (!oldRow.equals(update.oldRow())) {
      put(new KeyUpdate(update.id(), oldRow, update.newKey(), update.position()));
      if (update.newKey() != null) {
        stale.add(update.id());
      }
    }
  }

  private @Nullable Row takeOldRow(ChangelogEntry create, Row newKey) {
    KeyUpdate update = find(KeyUpdate.idOf(create));
    if (update.newKey() == null) {
      put(new KeyUpdate(update.id(), update.oldRow(), newKey, create.position()));
    } else if (!update.newKey().equals(newKey)) {
      // Two key updates share a position, and the old row may be the other's.
      return null;
    }
    stale.remove(update.id());
    return update.oldRow();
  }

  private boolean isStale(KeyHistory history) {
    return history.keyUpdateHalves().stream()
        .filter(half -> !half.isDelete())
        .map(KeyUpdate::idOf)
        .anyMatch(id -> stale.contains(id) && history.key().equals(find(id).newKey()));
  }

  private KeyUpdate find(String id) {
    KeyUpdate known = byId.get(id);
    return known != null ? known : new KeyUpdate(id, null, null, null);
  }

  private void put(KeyUpdate update) {
    byId.put(update.id(), update);
    changed.add(update.id());
  }
}
