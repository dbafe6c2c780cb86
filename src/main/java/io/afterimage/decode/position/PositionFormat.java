package io.afterimage.decode.position;

import io.afterimage.change.ChangeSerial;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One source's way of numbering its changes. An implementation finds the position in Debezium's
 * source block, and says in the {@link SourcePosition} what the numbers promise. {@link
 * PositionFormats} holds the list of them.
 */
public interface PositionFormat {
  /** The kind of log that these positions belong to, under which they are stored. */
  LogKind logKind();

  /** The fields of the source block that it reads, which flat rows carry as {@code __field}. */
  List<String> fields();

  /** Whether the source block holds a position of this format. */
  boolean recognises(Object source, Op op);

  /**
   * Reads a position that this format has recognised. A malformed one is an {@link
   * IllegalArgumentException}, an {@link ArithmeticException} or a {@link
   * java.time.DateTimeException}.
   *
   * @param transaction Debezium's transaction block
   * @param offset the record's offset in Kafka
   */
  LogPosition read(Object source, @Nullable Object transaction, long offset);

  /**
   * Whether the source may fill a delete's before-image with made-up values, as PostgreSQL does
   * outside the replica identity. A format that cannot tell which database it reads must say yes.
   */
  boolean mayMakeUpBeforeImages();

  /** Whether it is only a substitute, so that {@code position.fields} is meant to replace it. */
  default boolean isFallback() {
    return false;
  }

  /** The field of the source block that names the transaction. */
  default String transactionField() {
    return "txId";
  }

  /** The commit's position, if the transaction id of every change holds it. */
  default @Nullable Long commitIn(String transactionId) {
    return null;
  }

  /** What tells a change with a {@code UNIQUE} position from identical ones, if anything does. */
  default @Nullable ChangeSerial serial(Object source) {
    return ChangeSerial.ONLY;
  }
}
