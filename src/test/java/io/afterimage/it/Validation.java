package io.afterimage.it;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.WorkerProcess;
import java.util.Map;
import java.util.TreeMap;

/** Connect's validation of a configuration, on the shared worker. */
final class Validation {
  private Validation() {}

  static JsonNode of(Map<String, String> config) {
    String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
    return WorkerProcess.shared().client().call("PUT", path, config);
  }

  /** The errors, by the setting that they stand under. */
  static Map<String, String> errors(Map<String, String> config) {
    Map<String, String> errors = new TreeMap<>();
    for (JsonNode setting : of(config).path("configs")) {
      JsonNode value = setting.path("value");
      if (!value.path("errors").isEmpty()) {
        errors.put(value.path("name").asText(), value.path("errors").toString());
      }
    }
    return errors;
  }
}
