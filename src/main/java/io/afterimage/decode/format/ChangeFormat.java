package io.afterimage.decode.format;

import io.afterimage.change.DocumentId;
import org.jspecify.annotations.Nullable;

/**
 * A format whose records change rows, with all that the later steps of decoding need to know about
 * it. The defaults describe Debezium's envelope, and a format overrides where it differs.
 */
public interface ChangeFormat extends RecordFormat {
  /** Whether every record names its source table. If not, its topic stands for the table. */
  default boolean namesTable() {
    return true;
  }

  /** Whether records name their server and database. If not, each topic is a log of its own. */
  default boolean namesServer() {
    return true;
  }

  /** The field of the source block that holds the table's name. */
  default String tableField() {
    return "table";
  }

  /** Whether the Kafka key is made of the row's key. If not, the key's fields must be named. */
  default boolean recordKeyIsRowKey() {
    return true;
  }

  /** The Kafka key, with its fields named and typed as in the rows. */
  default Payload keyFields(Payload recordKey) {
    return recordKey;
  }

  /** Whether an update is meant to have a before-image, with the old values of the key. */
  default boolean updatesNameOldRow() {
    return true;
  }

  /** Whether a row with no schema may leave out the columns that are NULL. */
  default boolean omitsNulls() {
    return false;
  }

  /** Whether a before-image is incomplete if it lacks a field of the after-image. */
  default boolean imagesShareFields() {
    return true;
  }

  /** Whether this field of a row describes the change, and is no column of the source table. */
  default boolean isMetadata(String field) {
    return false;
  }

  /** What kind of id the document has; null for formats whose rows are not documents. */
  default @Nullable DocumentId documentId(@Nullable Object key, @Nullable Object image) {
    return null;
  }
}
