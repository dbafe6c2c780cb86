package io.afterimage.change;

/** What one record means. */
public sealed interface Event permits Change, TransactionEnd, ControlEvent {
  KafkaCoordinates coordinates();
}
