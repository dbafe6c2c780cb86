package io.afterimage.schema.evolution;

import io.afterimage.error.OperatorException;
import java.util.List;

/** Writes the errors that end in SQL for the operator: one statement a line, ready to paste. */
final class ManualDdl {
  private ManualDdl() {}

  static OperatorException toRun(String cause, List<String> statements) {
    return new OperatorException(message(cause, statements));
  }

  static String message(String cause, List<String> statements) {
    return cause + " Run this, then restart the task:\n" + String.join(";\n", statements) + ";";
  }
}
