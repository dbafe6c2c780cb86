package io.afterimage.schema.evolution;

import io.afterimage.error.OperatorException;
import java.util.List;

/** Words a stop that ends in SQL for the operator: one statement after another, ready to paste. */
final class ManualDdl {
  private ManualDdl() {}

  static OperatorException toRun(String cause, List<String> statements) {
    return new OperatorException(
        cause + " Run this, then restart the task:\n" + String.join(";\n", statements) + ";");
  }
}
