package io.afterimage.util;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the entries that were used last, and closes an evicted value if it is {@link
 * AutoCloseable}. It is not thread-safe.
 */
public final class LruCache<K, V> {
  private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;

  /** Makes a missing entry. */
  @FunctionalInterface
  public interface Maker<K, V, E extends Exception> {
    V make(K key) throws E;
  }

  public LruCache(int capacity) {
    this.capacity = capacity;
  }

  public <E extends Exception> V get(K key, Maker<K, V, E> maker) throws E {
    V value = entries.get(key);
    if (value == null) {
      value = maker.make(key);
      put(key, value);
    }
    return value;
  }

  public @Nullable V find(K key) {
    return entries.get(key);
  }

  public void put(K key, V value) {
    if (entries.put(key, value) == null && entries.size() > capacity) {
      release(entries.remove(entries.keySet().iterator().next()));
    }
  }

  public void clear() {
    entries.values().forEach(LruCache::release);
    entries.clear();
  }

  private static void release(@Nullable Object value) {
    if (value instanceof AutoCloseable resource) {
      try {
        resource.close();
      } catch (Exception e) {
        // A statement repeats its last failure on closing; that was reported when it happened.
      }
    }
  }
}
