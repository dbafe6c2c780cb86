package io.afterimage.schema.layout;

/**
 * How tables are named and what DDL the state tables may get.
 *
 * @param changelogNameFormat holds {@code ${collection}}
 * @param foldCase whether new names take the case that the database gives to unquoted ones
 */
public record SchemaOptions(
    boolean createState,
    boolean evolveState,
    boolean changelog,
    String changelogNameFormat,
    boolean changelogViews,
    boolean foldCase,
    TableStyle style) {

  public static final SchemaOptions DEFAULTS =
      new SchemaOptions(true, true, true, "${collection}_changelog", false, false, TableStyle.OWN);

  /**
   * What a new state table looks like. A configuration that was written for another sink gets the
   * tables that it would have got there.
   *
   * @param keyFirst whether the key's columns come before the others
   * @param lowerCaseColumns whether {@code foldCase} lowers column names on every database
   * @param debeziumTypes whether columns take the types of Debezium's sink, where those lose
   *     nothing
   */
  public record TableStyle(boolean keyFirst, boolean lowerCaseColumns, boolean debeziumTypes) {
    public static final TableStyle OWN = new TableStyle(false, false, false);
    public static final TableStyle DEBEZIUM_SINK = new TableStyle(true, true, true);
  }
}
