package io.afterimage.change.entry;

import io.afterimage.change.Change;
import io.afterimage.change.ChangeSerial;
import io.afterimage.change.KafkaCoordinates;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * A record that brought an entry of a table with no key, or a duplicate of it. Format 1 has only
 * the first three parts, and 0 stands for whatever is not known.
 *
 * @param run a digest of the run of the source connector that sent it
 * @param behind whether its partition had already reached a later position, as in a resend
 * @param serial a digest of its {@link KafkaCoordinates#serial}
 * @param order its number in its transaction, where that is its serial
 */
public record DeliveredRecord(
    int run, int partition, long offset, long capturedMs, boolean behind, long serial, long order) {

  public static DeliveredRecord of(Change change, boolean behind) {
    KafkaCoordinates coordinates = change.coordinates();
    ChangeSerial serial = coordinates.serial();
    return new DeliveredRecord(
        coordinates.runDigest(),
        coordinates.partition(),
        coordinates.offset(),
        Objects.requireNonNullElse(change.source().capturedTsMs(), 0L),
        behind,
        serial == null ? 0 : digest(serial),
        serial == null ? 0 : serial.order());
  }

  private static long digest(ChangeSerial serial) {
    CRC32 digest = new CRC32();
    digest.update(serial.text().getBytes(StandardCharsets.UTF_8));
    return digest.getValue();
  }

  public boolean isSameRecord(DeliveredRecord other) {
    return run == other.run && partition == other.partition && offset == other.offset;
  }

  /** The stored form, as part of a {@link Derivation}. */
  String text() {
    String text = "r" + run + "," + partition + "," + offset + "," + capturedMs;
    return text + (behind ? ",1," : ",0,") + serial + (order == 0 ? "" : "," + order);
  }

  static DeliveredRecord parse(String text) {
    long[] parts =
        Arrays.copyOf(
            Stream.of(text.substring(1).split(",", -1)).mapToLong(Long::parseLong).toArray(), 7);
    return new DeliveredRecord(
        (int) parts[0], (int) parts[1], parts[2], parts[3], parts[4] == 1, parts[5], parts[6]);
  }
}
