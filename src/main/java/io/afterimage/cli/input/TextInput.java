package io.afterimage.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** Opens text however it was saved, going by its first bytes and not by its name. */
public final class TextInput {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int HEAD_BYTES = 4;
  private static final String GZIP_MAGIC = "1f8b";

  private TextInput() {}

  public static InputStream open(Path file) {
    requireReadable(file);
    try {
      // Unlike a channel's stream, this one can tell what is available in a named pipe.
      return new FileInputStream(file.toFile());
    } catch (FileNotFoundException e) {
      throw new CommandException(ErrorLine.of(e), e);
    }
  }

  public static void requireReadable(Path file) {
    if (!Files.exists(file)) {
      throw new CommandException(file + ": no such file");
    }
    if (Files.isDirectory(file)) {
      throw new CommandException(file + ": a directory; name the files in it");
    }
    if (!Files.isReadable(file)) {
      throw new CommandException(file + ": permission denied");
    }
  }

  /**
   * The stream's text as UTF-8 with no byte order mark, unzipped if it is gzip. Jackson tells
   * UTF-16 and UTF-32 from UTF-8, whether or not the text is JSON. UTF-8 is passed on undecoded, so
   * that whoever parses it can name the event that holds an invalid byte.
   */
  public static InputStream asUtf8(InputStream raw) throws IOException {
    var in = new PushbackInputStream(raw, HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.unread(head);
    if (HexFormat.of().formatHex(head).startsWith(GZIP_MAGIC)) {
      return asUtf8(new GZIPInputStream(in, 1 << 16));
    }
    Object source = JSON.createParser(new ByteArrayInputStream(head)).getInputSource();
    if (source instanceof InputStreamReader utf16) {
      // Jackson's own reader would turn a damaged character into U+FFFD, with no error.
      CharsetDecoder strict = Charset.forName(utf16.getEncoding()).newDecoder();
      return withoutMark(new Utf8Stream(new InputStreamReader(in, strict)));
    }
    return withoutMark(in);
  }

  /** Jackson drops a byte order mark, and decodes UTF-32. */
  private static InputStream withoutMark(InputStream in) throws IOException {
    JsonParser detected = JSON.createParser(in);
    if (detected.getInputSource() instanceof Reader text) {
      return new Utf8Stream(text);
    }
    var readAhead = new ByteArrayOutputStream();
    detected.releaseBuffered(readAhead);
    return new SequenceInputStream(new ByteArrayInputStream(readAhead.toByteArray()), in);
  }

  /** A reader's text as UTF-8 bytes. It streams, since the input may be a pipe or very large. */
  private static final class Utf8Stream extends InputStream {
    private final Reader text;
    private final char[] chars = new char[8192];
    private ByteBuffer pending = ByteBuffer.allocate(0);

    Utf8Stream(Reader text) {
      this.text = text;
    }

    @Override
    public int read() throws IOException {
      return fill() ? pending.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (!fill()) {
        return -1;
      }
      int count = Math.min(length, pending.remaining());
      pending.get(into, offset, count);
      return count;
    }

    private boolean fill() throws IOException {
      if (!pending.hasRemaining()) {
        int count = text.read(chars, 0, chars.length - 1);
        if (count < 0) {
          return false;
        }
        if (Character.isHighSurrogate(chars[count - 1])) {
          chars[count++] = (char) text.read();
        }
        pending = ByteBuffer.wrap(new String(chars, 0, count).getBytes(UTF_8));
      }
      return true;
    }

    @Override
    public void close() throws IOException {
      text.close();
    }
  }
}
