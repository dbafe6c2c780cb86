package io.afterimage.decode.format;

import org.apache.kafka.connect.sink.SinkRecord;

/** One format of record values. {@code Decoder} holds the list of them. */
public interface RecordFormat {
  /** Whether the value, which is a struct or a map, is of this format. This changes no state. */
  boolean recognises(Payload value, SinkRecord record);

  /**
   * Takes apart a value that this format has recognised.
   *
   * @throws BadRecordException if the value breaks the format's rules
   */
  RecordContent read(Payload value, SinkRecord record);
}
