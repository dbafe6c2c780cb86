package io.afterimage.decode.format;

import io.afterimage.change.ControlEvent;
import io.afterimage.decode.value.Fields;
import java.util.regex.Pattern;

/** Finds the foreign keys whose actions MySQL and MariaDB keep out of the binlog. */
final class Cascades {
  private static final Pattern ACTION =
      Pattern.compile("(?i)\\bON\\s+(?:DELETE|UPDATE)\\s+(?:CASCADE|SET\\s+NULL)\\b");

  private Cascades() {}

  /** What a schema-change record tells of. */
  static ControlEvent.Subject topicOf(Object schemaChange) {
    String connector = Fields.text(Fields.get(schemaChange, "source"), "connector");
    String ddl = Fields.text(schemaChange, "ddl");
    boolean binlog = "mysql".equals(connector) || "mariadb".equals(connector);
    return binlog && ddl != null && ACTION.matcher(ddl).find()
        ? ControlEvent.Subject.SILENT_CASCADE
        : ControlEvent.Subject.SCHEMA_CHANGE;
  }
}
