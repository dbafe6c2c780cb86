package io.afterimage.schema.layout;

/**
 * How tables are named and what DDL the state tables may get.
 *
 * @param changelogNameFormat holds {@code ${collection}}
 * @param foldCase whether new names take the case that the database gives to unquoted ones
 * @param peer the sink whose column types new state tables copy, where those lose nothing
 */
public record SchemaOptions(
    boolean createState,
    boolean evolveState,
    boolean changelog,
    String changelogNameFormat,
    boolean changelogViews,
    boolean foldCase,
    Peer peer) {

  public static final SchemaOptions DEFAULTS =
      new SchemaOptions(true, true, true, "${collection}_changelog", false, false, Peer.NONE);

  /** The sink that a configuration was written for. */
  public enum Peer {
    NONE,
    DEBEZIUM,
    CONFLUENT
  }
}
