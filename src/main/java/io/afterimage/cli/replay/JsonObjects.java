package io.afterimage.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream of UTF-8 into its top-level JSON objects, whether they stand one to a line,
 * spread over lines or inside an array. It only counts brackets, so the bytes stay exactly as they
 * were, and unlike a JSON parser it can go on after a broken object.
 */
public final class JsonObjects {
  public static final int MAX_MEBIBYTES = 64;

  private static final int END = -1;

  private final InputStream in;
  private byte[] buffer = new byte[1 << 16];
  private int start;
  private int position;
  private int limit;
  private long line = 1;
  private long startLine = 1;
  private int openArrays;
  private boolean broken;

  JsonObjects(InputStream in) {
    this.in = in;
  }

  /** The line on which the last object began. */
  long line() {
    return startLine;
  }

  /** Whether more can be read without waiting for the writer of a pipe. */
  boolean ready() throws IOException {
    return limit - position > "\r\n".length() || in.available() > 0;
  }

  /** The next object, or null at the end. */
  byte @Nullable [] next() throws IOException {
    if (broken) {
      skipBrokenObject();
    }
    while (true) {
      start = position;
      startLine = line;
      switch (read()) {
        case '{' -> {
          return withValueIfKey(restOfObject());
        }
        case '[' -> openArrays++;
        case ']' -> openArrays = Math.max(openArrays - 1, 0);
        case ' ', '\t', '\r', '\n', ',', 0x1a, 0x1e -> {}
        // A byte order mark, left in the middle by joining files.
        case 0xef -> expect(0xbb, 0xbf);
        // A console consumer prints a tombstone as null. Without its key it is of no use.
        case 'n' -> expect('u', 'l', 'l');
        // kcat's remarks, such as "% Reached end of topic", comments and Markdown fences.
        case '%', '#', '`' -> skipLine();
        case '/' -> {
          expect('/');
          skipLine();
        }
        case END -> {
          if (openArrays > 0) {
            openArrays = 0;
            throw new UnreadableEventException("the array of events is not closed; is it cut off?");
          }
          return null;
        }
        default -> throw notAnObject();
      }
    }
  }

  /** A console consumer prints a key, a tab and a value, which together are one record. */
  private byte[] withValueIfKey(byte[] object) throws IOException {
    if (peek() != '\t') {
      return object;
    }
    read();
    if (peek() != '{' && peek() != 'n') {
      return object;
    }
    start = position;
    var record = new ByteArrayOutputStream();
    record.writeBytes("{\"key\":".getBytes(UTF_8));
    record.writeBytes(object);
    record.writeBytes(",\"value\":".getBytes(UTF_8));
    if (read() == '{') {
      record.writeBytes(restOfObject());
    } else {
      expect('u', 'l', 'l');
      record.writeBytes("null".getBytes(UTF_8));
    }
    record.write('}');
    return record.toByteArray();
  }

  private byte[] restOfObject() throws IOException {
    int depth = 1;
    int previous = '{';
    while (depth > 0) {
      int next = read();
      switch (next) {
        case '{', '[' -> {
          if (previous != ':' && previous != ',' && previous != '[') {
            throw cutOff();
          }
          depth++;
        }
        case '}', ']' -> depth--;
        case '"' -> skipString();
        case END -> throw cutOff();
        default -> {}
      }
      if (next > ' ') {
        previous = next;
      }
    }
    return Arrays.copyOfRange(buffer, start, position);
  }

  private void skipString() throws IOException {
    for (int next = read(); next != '"'; next = read()) {
      if (next == '\\') {
        next = read();
      }
      if (next == END || next == '\n') {
        throw cutOff();
      }
    }
  }

  private void expect(int... bytes) throws IOException {
    for (int expected : bytes) {
      if (read() != expected) {
        throw notAnObject();
      }
    }
  }

  private void skipLine() throws IOException {
    int next;
    do {
      start = position;
      next = read();
    } while (next != '\n' && next != END);
  }

  /**
   * Skips to the next line that starts with a brace. It looks from the start of the broken object,
   * because an unclosed one may have swallowed the good ones after it.
   */
  private void skipBrokenObject() throws IOException {
    broken = false;
    position = start;
    line = startLine;
    do {
      skipLine();
      start = position;
    } while (peek() != '{' && peek() != END);
    openArrays = 0;
  }

  private int read() throws IOException {
    int next = peek();
    if (next != END) {
      position++;
      if (next == '\n') {
        line++;
      }
    }
    return next;
  }

  private int peek() throws IOException {
    return position < limit || fill() ? buffer[position] & 0xff : END;
  }

  private boolean fill() throws IOException {
    int buffered = limit - start;
    if (buffered >= MAX_MEBIBYTES << 20) {
      throw broken("the event is larger than the limit of " + MAX_MEBIBYTES + " MiB");
    }
    if (limit == buffer.length) {
      byte[] target = start == 0 ? new byte[2 * buffered] : buffer;
      System.arraycopy(buffer, start, target, 0, buffered);
      buffer = target;
      start = 0;
      position = buffered;
      limit = buffered;
    }
    int count = in.read(buffer, limit, buffer.length - limit);
    limit += Math.max(count, 0);
    return count > 0;
  }

  private UnreadableEventException cutOff() {
    return broken("the event is cut off, or lacks a quote, a comma or a closing bracket");
  }

  private UnreadableEventException notAnObject() {
    return broken("expected a JSON object, one for each event");
  }

  private UnreadableEventException broken(String why) {
    broken = true;
    return new UnreadableEventException(why);
  }
}
