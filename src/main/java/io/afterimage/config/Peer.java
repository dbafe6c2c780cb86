package io.afterimage.config;

/** The other JDBC sink that a configuration was written for, if any. */
enum Peer {
  NONE,
  DEBEZIUM,
  CONFLUENT
}
