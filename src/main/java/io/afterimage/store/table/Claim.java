package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.store.bookkeeping.RowDigest;
import io.afterimage.types.Bytes;
import io.afterimage.types.Column;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The keys of a table that a batch is about to write, each as 64 bits of its digest. Their Kafka
 * partitions are among them, so that a zombie takes turns with the new owner.
 */
final class Claim {
  /** Sorted. */
  private final long[] digests;

  private Claim(long[] digests) {
    this.digests = digests;
  }

  /** Takes changes that are projected onto the table. */
  static Claim of(List<Change> changes, TableLayout layout) {
    List<Column> key = layout.key();
    LongStream keys =
        changes.stream()
            .map(Change::key)
            .distinct()
            .mapToLong(each -> RowDigest.shortOf(each, key));
    LongStream partitions =
        changes.stream()
            .map(Change::coordinates)
            .mapToLong(at -> (long) at.topic().hashCode() << Integer.SIZE | at.partition())
            .distinct();
    return new Claim(LongStream.concat(keys, partitions).sorted().toArray());
  }

  /** Whether it shares a key or a partition with a claim that was {@linkplain #pack packed}. */
  boolean meets(Bytes other) {
    for (ByteBuffer theirs = ByteBuffer.wrap(other.array()); theirs.hasRemaining(); ) {
      if (Arrays.binarySearch(digests, theirs.getLong()) >= 0) {
        return true;
      }
    }
    return false;
  }

  Bytes pack() {
    ByteBuffer packed = ByteBuffer.allocate(Long.BYTES * digests.length);
    packed.asLongBuffer().put(digests);
    return new Bytes(packed.array());
  }
}
