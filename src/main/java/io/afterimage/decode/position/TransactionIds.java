package io.afterimage.decode.position;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the ids in Debezium's transaction metadata. PostgreSQL's and Informix's have the form
 * {@code xid:lsn}, as in {@code 571:53195528}, and PostgreSQL's LSN changes from event to event.
 */
public final class TransactionIds {
  private static final int LONGEST_ID = 250;

  private TransactionIds() {}

  /** The part of an id that is the same throughout a transaction. */
  public static String stablePart(String id) {
    int colon = colonBeforeLsn(id);
    if (colon >= 0) {
      return id.substring(0, colon);
    }
    // Vitess's ids list every shard, and outgrow the column that holds them.
    return id.length() > LONGEST_ID
        ? UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8)).toString()
        : id;
  }

  /** Null unless the id has the form {@code xid:lsn}. */
  public static @Nullable Long lsnIn(String id) {
    int colon = colonBeforeLsn(id);
    return colon < 0 ? null : Long.parseUnsignedLong(id.substring(colon + 1));
  }

  /** The index of the colon in {@code xid:lsn}, or -1 for any other id. */
  private static int colonBeforeLsn(String id) {
    int colon = id.indexOf(':');
    if (colon < 1 || colon == id.length() - 1 || id.length() - colon > 20) {
      return -1;
    }
    for (int i = 0; i < id.length(); i++) {
      if (i != colon && (id.charAt(i) < '0' || id.charAt(i) > '9')) {
        return -1;
      }
    }
    return colon;
  }
}
