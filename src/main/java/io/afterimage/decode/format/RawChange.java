package io.afterimage.decode.format;

import io.afterimage.change.Op;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A change as its record gives it, before its values are typed. Images and blocks are structs or
 * maps.
 *
 * @param rowSchema the images' schema, where the record has one
 * @param source where and when it happened, under the names of Debezium's source block
 * @param transaction Debezium's transaction block
 * @param rowKey the fields that make the key, where the format knows better than the record's key
 * @param deletesByTombstone whether a tombstone is the only sign of a delete on this topic
 */
public record RawChange(
    ChangeFormat format,
    Op op,
    @Nullable Object before,
    @Nullable Object after,
    @Nullable Schema rowSchema,
    Object source,
    @Nullable Long capturedTsMs,
    @Nullable Object transaction,
    @Nullable List<String> rowKey,
    boolean deletesByTombstone)
    implements RecordContent {

  /** The row as the change leaves it, or else as it found it. */
  public @Nullable Object image() {
    return after != null ? after : before;
  }
}
