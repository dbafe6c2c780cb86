package io.afterimage.types;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A binary value that compares by content. Nobody changes the array once it is wrapped. */
public final class Bytes {
  private final byte[] array;

  public Bytes(byte[] array) {
    this.array = array;
  }

  static Bytes of(UUID id) {
    ByteBuffer bytes = ByteBuffer.allocate(16);
    return new Bytes(
        bytes.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()).array());
  }

  public byte[] array() {
    return array;
  }

  UUID toUuid() {
    if (array.length != 16) {
      throw new ValueOutOfRangeException("a binary value that is no UUID");
    }
    ByteBuffer bytes = ByteBuffer.wrap(array);
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && Arrays.equals(array, that.array);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(array);
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(array);
  }
}
