package io.afterimage.cli.input;

import io.afterimage.cli.output.CommandException;
import io.afterimage.schema.layout.TableLayout;
import java.util.List;
import java.util.function.BiPredicate;

/** Finds the tables that a person named with {@code --table}. */
public final class TableChoice {
  private static final int MOST_LISTED = 20;

  private TableChoice() {}

  /** All tables where none is named. */
  public static List<TableLayout> of(List<TableLayout> all, List<String> names) {
    return names.isEmpty() ? all : names.stream().map(name -> of(all, name)).distinct().toList();
  }

  /**
   * Finds a table by the name that its changes carry or by that of its state table. Letter case is
   * ignored where that leaves only one table.
   */
  public static TableLayout of(List<TableLayout> all, String name) {
    for (BiPredicate<String, String> same :
        List.<BiPredicate<String, String>>of(String::equals, String::equalsIgnoreCase)) {
      List<TableLayout> found =
          all.stream()
              .filter(
                  table ->
                      same.test(name, table.name())
                          || same.test(name, table.state().name().toString()))
              .toList();
      if (found.size() == 1) {
        return found.get(0);
      }
    }
    List<String> known = all.stream().map(TableLayout::name).limit(MOST_LISTED).toList();
    throw new CommandException(
        "The connector keeps no table %s here. It has %s%s."
            .formatted(
                name,
                known.isEmpty() ? "none yet" : String.join(", ", known),
                all.size() > known.size() ? " and more, which `afterimage status` lists" : ""));
  }
}
