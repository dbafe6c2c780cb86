package io.afterimage.decode;

import java.util.LinkedHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers what was made from the most recently used keys. */
final class Cache<K, V> {
  private final LinkedHashMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;

  Cache(int capacity) {
    this.capacity = capacity;
  }

  V get(K key, Function<K, V> make) {
    V value = entries.get(key);
    if (value == null) {
      value = make.apply(key);
      put(key, value);
    }
    return value;
  }

  @Nullable V find(K key) {
    return entries.get(key);
  }

  void put(K key, V value) {
    if (entries.put(key, value) == null && entries.size() > capacity) {
      entries.remove(entries.keySet().iterator().next());
    }
  }
}
