package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the value that starts at the parser's current token, and stops on its last. */
@FunctionalInterface
interface ValueReader {
  @Nullable Object read(JsonParser parser) throws IOException;
}
