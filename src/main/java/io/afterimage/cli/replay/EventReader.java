package io.afterimage.cli.replay;

import io.afterimage.cli.input.TextInput;
import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Streams files of recorded events as the records that a worker would hand to the task: converted
 * and transformed as the configuration says. The file {@code -} is standard input.
 */
public final class EventReader implements AutoCloseable {
  private static final String STDIN = "-";

  private final Iterator<String> files;
  private final InputStream stdin;
  private final RecordMaker maker;
  private final Transforms transforms;
  private final double totalBytes;
  private long bytesRead;
  private long filtered;
  private long eventBytes;
  private String name = "";
  private InputStream input = InputStream.nullInputStream();
  private JsonObjects objects = new JsonObjects(input);

  /** Refuses a missing file or a wrong converter at once, before anything has been written. */
  public EventReader(
      List<String> files,
      InputStream stdin,
      Map<String, String> settings,
      Consumer<String> warnings) {
    this.files = files.iterator();
    this.stdin = stdin;
    this.totalBytes = files.stream().mapToDouble(EventReader::size).sum();
    var plugins = new Plugins(settings);
    this.maker = new RecordMaker(plugins, warning -> warnings.accept(location() + ": " + warning));
    this.transforms = new Transforms(plugins);
  }

  /**
   * The next record, or null after the last.
   *
   * @throws UnreadableEventException naming the file and line; the next call reads the event after
   *     it
   */
  public @Nullable SinkRecord next() {
    try {
      for (byte[] json = nextObject(); json != null; json = nextObject()) {
        eventBytes += json.length;
        SinkRecord record = transforms.apply(maker.make(new RecordedEvent(json)));
        if (record != null) {
          return record;
        }
        filtered++;
      }
      return null;
    } catch (IOException e) {
      throw new CommandException(location() + ": cannot read on: " + ErrorLine.of(e), e);
    } catch (CommandException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new UnreadableEventException(location() + ": " + ErrorLine.of(e), e);
    }
  }

  /** The file and line of the last event. */
  public String location() {
    return name + ":" + objects.line();
  }

  /** Whether the next event may be long in coming, as from a live topic through a pipe. */
  boolean mayWait() {
    try {
      return hasPipe() && !objects.ready();
    } catch (IOException reportedByNext) {
      return true;
    }
  }

  /** Whether some of the input can be read only once. */
  boolean hasPipe() {
    return Double.isNaN(totalBytes);
  }

  /** How many records the transforms have dropped. */
  long filtered() {
    return filtered;
  }

  /** The size of the events so far, after unzipping. */
  long eventBytes() {
    return eventBytes;
  }

  /** The share of the input that has been read, or NaN if its size is unknown. */
  double fraction() {
    return bytesRead / totalBytes;
  }

  @Override
  public void close() {
    try {
      input.close();
    } catch (IOException e) {
      throw new CommandException(name + ": " + ErrorLine.of(e), e);
    }
  }

  private byte @Nullable [] nextObject() throws IOException {
    byte[] json = objects.next();
    while (json == null && files.hasNext()) {
      close();
      String file = files.next();
      name = file.equals(STDIN) ? "standard input" : file;
      input = new CountingStream(file.equals(STDIN) ? stdin : TextInput.open(Path.of(file)));
      input = TextInput.asUtf8(input);
      objects = new JsonObjects(input);
      json = objects.next();
    }
    return json;
  }

  private static double size(String file) {
    if (file.equals(STDIN)) {
      return Double.NaN;
    }
    Path path = Path.of(file);
    TextInput.requireReadable(path);
    return Files.isRegularFile(path) ? (double) path.toFile().length() : Double.NaN;
  }

  private final class CountingStream extends FilterInputStream {
    CountingStream(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = super.read(into, offset, length);
      bytesRead += Math.max(count, 0);
      return count;
    }
  }
}
