package io.afterimage.cli;

import static java.util.stream.Collectors.joining;

import io.afterimage.cli.output.CommandException;
import io.afterimage.config.Settings;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.types.Column;
import io.afterimage.types.FieldHash.Hashing;
import io.afterimage.types.Row;
import io.afterimage.types.Types;
import io.afterimage.types.ValueEquality;
import io.afterimage.types.WireText;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Reads a row's key from {@code --key K=V}. */
final class KeyArgument {
  static final String HELP =
      "A column of the row's key, and its value. Repeat it for a key of several columns.";

  private final CommandLine command;
  private final TableLayout layout;
  private final List<Column> columns;
  private final Settings settings;

  KeyArgument(CommandLine command, TableLayout layout, Settings settings) {
    this.settings = settings;
    this.command = command;
    this.layout = layout;
    columns = layout.key();
  }

  Row read(List<String> arguments) {
    if (columns.isEmpty()) {
      throw new CommandException(
          "Table %s has no key, so its rows cannot be followed one by one. Use as-of without --key, or read %s."
              .formatted(layout.name(), layout.log().name()));
    }
    @Nullable Object[] values = new Object[columns.size()];
    for (String pair : pairs(arguments)) {
      int equals = pair.indexOf('=');
      int index = equals < 0 ? -1 : indexOf(pair.substring(0, equals).strip());
      if (index < 0 || values[index] != null) {
        throw wrongColumns();
      }
      String text = pair.substring(equals + 1);
      Hashing hashing = layout.privacy().hashed().get(layout.keyColumns()[index]);
      values[index] =
          hashing == null ? value(columns.get(index), text) : hash(index, hashing, text);
    }
    if (Arrays.asList(values).contains(null)) {
      throw wrongColumns();
    }
    return new Row(values);
  }

  /** A whole key may also stand in one argument, with commas, as reports print it. */
  private List<String> pairs(List<String> arguments) {
    if (arguments.size() > 1 || columns.size() == 1) {
      return arguments;
    }
    String names = columns.stream().map(c -> Pattern.quote(c.name())).collect(joining("|"));
    return List.of(arguments.get(0).split("(?i),(?=(" + names + ")=)", -1));
  }

  private int indexOf(String name) {
    List<String> names = columns.stream().map(Column::name).toList();
    return names.contains(name)
        ? names.indexOf(name)
        : IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(name))
            .findFirst()
            .orElse(-1);
  }

  /** With no key to hash by, the value may be given as it is stored, and as reports print it. */
  private @Nullable Object hash(int index, Hashing hashing, String text) {
    if (settings.fieldHash().isEmpty() && text.matches("[0-9a-f]{64}")) {
      return text;
    }
    String name = columns.get(index).name();
    Object plain = value(new Column(name, hashing.plain(), false, null), text);
    return hashing.check(settings.fieldHash(), layout.name(), name).of(hashing.plain(), plain);
  }

  private Object value(Column column, String text) {
    return WireText.parse(column.type(), text)
        .map(value -> ValueEquality.canonical(column.type(), value))
        .orElseThrow(
            () ->
                new ParameterException(
                    command,
                    "Column %s is of type %s, and '%s' is not"
                        .formatted(column.name(), Types.name(column.type()), text)));
  }

  private ParameterException wrongColumns() {
    return new ParameterException(
        command,
        "A row of %s is named with %s"
            .formatted(
                layout.name(),
                columns.stream().map(c -> "--key " + c.name() + "=VALUE").collect(joining(" "))));
  }
}
