package io.afterimage.cli.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.afterimage.text.Printable;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/**
 * Prints a JSON tree or a record as one line. A record's components become fields in snake case and
 * in their order, nulls included, so renaming a component breaks users' scripts.
 */
public final class JsonOutput {
  private static final ObjectMapper JSON =
      JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE).build();

  private JsonOutput() {}

  public static void print(Object value, PrintWriter out) {
    try {
      out.println(Printable.json(JSON.writeValueAsString(value)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
