package io.afterimage.types;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * A MongoDB binary in a change that is not yet fitted to its table, whose column decides in which
 * of these forms it is stored.
 *
 * @param json its Extended JSON, as the source spelt it
 */
public record Binary(Bytes bytes, boolean isUuid, String json) {
  public UUID uuid() {
    ByteBuffer buffer = ByteBuffer.wrap(bytes.array());
    return new UUID(buffer.getLong(), buffer.getLong());
  }
}
