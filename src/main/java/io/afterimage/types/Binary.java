package io.afterimage.types;

import java.util.UUID;

/**
 * A MongoDB binary in a change that is not yet projected onto its table. The table's column decides
 * whether it is stored as bytes, as a UUID or as JSON.
 *
 * @param json its Extended JSON, as the source wrote it
 */
public record Binary(Bytes bytes, boolean isUuid, String json) {
  public UUID uuid() {
    return bytes.toUuid();
  }
}
