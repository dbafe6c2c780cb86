package io.afterimage.config;

/** The other JDBC sink that a configuration was written for, if any. */
enum PreviousSink {
  NONE,
  DEBEZIUM,
  CONFLUENT
}
