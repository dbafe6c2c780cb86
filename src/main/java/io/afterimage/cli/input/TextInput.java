package io.afterimage.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** Opens text however it was saved, going by its first bytes and not by its name. */
public final class TextInput {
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

  /** The stream's text as UTF-8 with no byte order mark, unzipped if it is gzip. */
  public static InputStream asUtf8(InputStream raw) throws IOException {
    var in = new PushbackInputStream(raw, 4);
    byte[] head = in.readNBytes(4);
    in.unread(head);
    String start = HexFormat.of().formatHex(head);
    if (start.startsWith("1f8b")) {
      return asUtf8(new GZIPInputStream(in, 1 << 16));
    }
    if (start.startsWith("efbbbf")) {
      in.skipNBytes(3);
      return in;
    }
    if (start.matches("fffe0000|0000feff")) {
      return new Transcoded(in, Charset.forName("UTF-32"));
    }
    if (start.matches("(fffe|feff).*")) {
      in.skipNBytes(2);
    }
    if (start.matches("fffe.*|..00..00")) {
      return new Transcoded(in, UTF_16LE);
    }
    return start.matches("feff.*|00..00..") ? new Transcoded(in, UTF_16BE) : in;
  }

  private static final class Transcoded extends InputStream {
    private final Reader text;
    private final char[] chars = new char[8192];
    private ByteBuffer pending = ByteBuffer.allocate(0);

    Transcoded(InputStream in, Charset charset) {
      text = new InputStreamReader(in, charset.newDecoder());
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
