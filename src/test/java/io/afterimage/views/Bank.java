package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;

import io.afterimage.change.Change;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A random history of four small tables, with few values so that they meet often. */
public final class Bank {
  private static final Type INT = Type.of(Kind.INT32);
  private static final Type TEXT = Type.of(Kind.TEXT);

  private final Random random;
  private final SourceDatabase source = new SourceDatabase();
  private final SourceDatabase.ModelTable branches =
      source.table("branches", 1, column("id", INT), column("region", TEXT), column("parent", INT));
  private final SourceDatabase.ModelTable accounts =
      source
          .table(
              "accounts",
              1,
              column("id", INT),
              column("branch", INT),
              column("holder", TEXT),
              column("balance", Type.decimal(12, 2)),
              column("rate", Type.of(Kind.FLOAT64)))
          .withoutBeforeImages();
  private final SourceDatabase.ModelTable cards =
      source.table("cards", 2, column("account", INT), column("code", TEXT), column("cap", INT));
  private final SourceDatabase.ModelTable payments =
      source.table("payments", 0, column("account", INT), column("amount", INT));
  private final List<Change> delayed = new ArrayList<>();
  private final List<Change> sent = new ArrayList<>();

  public Bank(long seed) {
    random = new Random(seed);
  }

  /** A row for each table, so that all exist. */
  public List<Change> opening() {
    return List.of(branch(), account(), card(), payment());
  }

  /** The next batch: new changes, some held back until later, and some sent before. */
  public List<Change> batch() {
    List<Change> batch = new ArrayList<>();
    for (int i = random.nextInt(20); i >= 0; i--) {
      source.at(1_000_000 + random.nextInt(100_000));
      (random.nextInt(6) == 0 ? delayed : batch).add(change());
    }
    Collections.shuffle(delayed, random);
    List<Change> late = delayed.subList(0, delayed.size() / 2);
    batch.addAll(late);
    late.clear();
    sent.addAll(batch);
    for (int i = random.nextInt(3); i > 0 && !sent.isEmpty(); i--) {
      batch.add(sent.get(random.nextInt(sent.size())));
    }
    return batch;
  }

  private Change change() {
    int which = random.nextInt(5);
    SourceDatabase.ModelTable table =
        List.of(branches, cards, payments, accounts, accounts).get(which);
    int action = random.nextInt(40);
    if (action == 0) {
      return table.truncate();
    }
    if (action < 12 && !table.rows().isEmpty()) {
      Row row = table.rows().get(random.nextInt(table.rows().size()));
      if (action > 2) {
        return table.replace(row, null);
      }
      return table == payments ? table.replace(row, paid()) : table.read(row);
    }
    return switch (which) {
      case 0 -> branch();
      case 1 -> card();
      case 2 -> payment();
      default -> account();
    };
  }

  private Change branch() {
    return branches.put(number(4), oneOf("north", "south", null), orNull(number(4)));
  }

  private Change account() {
    return accounts.put(
        number(10),
        orNull(number(5)),
        oneOf("ada", "Ada", "ada ", "bob", "o'neil", null),
        orNull(BigDecimal.valueOf((random.nextInt(9) - 3) * 1025L, 2)),
        orNull(random.nextInt(40) / 8.0));
  }

  private Change card() {
    return cards.put(number(8), oneOf("x", "X"), orNull(number(4)));
  }

  private Change payment() {
    return payments.replace(null, paid());
  }

  private Row paid() {
    return Row.of(orNull(number(4)), orNull(number(2)));
  }

  private long number(int bound) {
    return random.nextInt(bound);
  }

  private Object orNull(Object value) {
    return random.nextInt(5) == 0 ? null : value;
  }

  private String oneOf(String... values) {
    return values[random.nextInt(values.length)];
  }
}
