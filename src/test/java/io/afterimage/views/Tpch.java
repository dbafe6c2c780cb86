package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.change.Change;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.SourceDatabase.ModelTable;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The tables of TPC-H with the columns that its queries read, and a random history of them. Amounts
 * are multiples of a quarter, so that a database which computes in doubles is exact too.
 */
public final class Tpch {
  private static final Type INT = Type.of(Kind.INT32);
  private static final Type TEXT = Type.of(Kind.TEXT, 40);
  private static final Type MONEY = Type.decimal(15, 2);
  private static final Type DATE = Type.of(Kind.DATE);
  private static final int LINES = 4;
  private static final int OFFERS = 3;

  private final SourceDatabase source = new SourceDatabase();
  private final Random random;
  private final int orders;
  private final int parts;
  private final int suppliers;
  private final int customers;
  private final List<Drawn> tables = new ArrayList<>();

  /** A table, how many keys it has, and what draws a row for one of them. */
  private record Drawn(ModelTable table, int keys, LongFunction<Row> row) {}

  /** With four line items for each order. */
  public Tpch(long seed, int orders) {
    this.random = new Random(seed);
    this.orders = orders;
    this.parts = Math.max(16, orders / 8);
    this.suppliers = Math.max(8, orders / 150);
    this.customers = Math.max(24, orders / 10);
    add(
        "region",
        1,
        2,
        id -> Row.of(id, id == 0 ? "EUROPE" : oneOf("AMERICA", "ASIA")),
        column("r_regionkey", INT),
        column("r_name", TEXT));
    add(
        "nation",
        1,
        3,
        id ->
            Row.of(
                id, List.of("FRANCE", "GERMANY", "BRAZIL").get((int) id), id == 0 ? 0L : below(2)),
        column("n_nationkey", INT),
        column("n_name", TEXT),
        column("n_regionkey", INT));
    add(
        "supplier",
        1,
        suppliers,
        this::supplier,
        column("s_suppkey", INT),
        column("s_name", TEXT),
        column("s_nationkey", INT),
        column("s_acctbal", MONEY),
        column("s_comment", TEXT));
    add(
        "part",
        1,
        parts,
        this::part,
        column("p_partkey", INT),
        column("p_name", TEXT),
        column("p_brand", TEXT),
        column("p_type", TEXT),
        column("p_size", INT),
        column("p_container", TEXT));
    add(
        "partsupp",
        2,
        parts * OFFERS,
        this::offer,
        column("ps_partkey", INT),
        column("ps_suppkey", INT),
        column("ps_availqty", INT),
        column("ps_supplycost", MONEY));
    add(
        "customer",
        1,
        customers,
        this::customer,
        column("c_custkey", INT),
        column("c_name", TEXT),
        column("c_nationkey", INT),
        column("c_phone", TEXT),
        column("c_acctbal", MONEY),
        column("c_mktsegment", TEXT));
    add(
        "orders",
        1,
        orders,
        this::order,
        column("o_orderkey", INT),
        column("o_custkey", INT),
        column("o_orderstatus", TEXT),
        column("o_totalprice", MONEY),
        column("o_orderdate", DATE),
        column("o_orderpriority", TEXT),
        column("o_shippriority", INT),
        column("o_comment", TEXT));
    add(
        "lineitem",
        2,
        orders * LINES,
        this::line,
        column("l_orderkey", INT),
        column("l_linenumber", INT),
        column("l_partkey", INT),
        column("l_suppkey", INT),
        column("l_quantity", MONEY),
        column("l_extendedprice", MONEY),
        column("l_discount", MONEY),
        column("l_tax", MONEY),
        column("l_returnflag", TEXT),
        column("l_linestatus", TEXT),
        column("l_shipdate", DATE),
        column("l_commitdate", DATE),
        column("l_receiptdate", DATE),
        column("l_shipmode", TEXT));
  }

  /** The queries by their names, from q1 to q22, in the database's own SQL. */
  public static Map<String, String> queries(Engine engine) {
    Map<String, String> queries = new LinkedHashMap<>();
    try (InputStream in = Tpch.class.getResourceAsStream("/views/tpch.sql")) {
      Pattern.compile("(?s)-- (q\\d+)\n(.*?)\n(\n|\\z)")
          .matcher(new String(in.readAllBytes(), UTF_8))
          .results()
          .forEach(found -> queries.put(found.group(1), found.group(2)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    queries.replaceAll((name, sql) -> engine == Engine.SQLITE ? forSqlite(sql) : sql);
    return queries;
  }

  private static String forSqlite(String sql) {
    return sql.replaceAll("DATE ('.{10}') ([+-]) INTERVAL '(\\d+)' (\\w+)", "date($1, '$2$3 $4')")
        .replace("DATE '", "'")
        .replaceAll("extract\\(year FROM (\\w+)\\)", "strftime('%Y', $1)")
        .replace("substring(c_phone FROM 1 FOR 2)", "substr(c_phone, 1, 2)");
  }

  /** A row for every key. */
  public Stream<Change> load() {
    return tables.stream()
        .flatMap(each -> LongStream.range(0, each.keys()).mapToObj(key -> put(each, key)));
  }

  /** Changes to all tables. Now and then a row goes, and later comes back. */
  public List<Change> round(int size) {
    List<Change> changes = new ArrayList<>();
    while (changes.size() < size) {
      Drawn table =
          tables.get(Math.max(random.nextInt(tables.size()), random.nextInt(tables.size())));
      List<Row> rows = table.table().rows();
      boolean deletes = rows.size() > 3 && random.nextInt(6) == 0;
      changes.add(
          deletes
              ? table.table().replace(rows.get(random.nextInt(rows.size())), null)
              : put(table, below(table.keys())));
    }
    return changes;
  }

  /** Updates of line items alone. */
  public List<Change> lineUpdates(int size) {
    Drawn lines = tables.get(tables.size() - 1);
    return Stream.generate(() -> lines.table().overwrite(line(below(orders * LINES))))
        .limit(size)
        .toList();
  }

  private void add(String name, int keyWidth, int keys, LongFunction<Row> row, Column... columns) {
    tables.add(new Drawn(source.table(name, keyWidth, columns), keys, row));
  }

  private static Change put(Drawn table, long key) {
    return table.table().put(table.row().apply(key).toArray());
  }

  private Row supplier(long id) {
    return Row.of(
        id,
        "Supplier#" + id,
        below(3),
        money(-40, 400),
        oneOf("fine", "quiet", "Customer sent Complaints"));
  }

  private Row part(long id) {
    return Row.of(
        id,
        oneOf("forest green", "forest red", "pale green"),
        oneOf("Brand#12", "Brand#23", "Brand#23", "Brand#34"),
        oneOf("PROMO BRASS", "SMALL BRASS", "MEDIUM POLISHED TIN"),
        oneOf(1L, 4L, 9L, 20L),
        oneOf("SM CASE", "MED BOX", "MED BOX", "LG PKG"));
  }

  private Row offer(long key) {
    long part = key / OFFERS;
    return Row.of(part, supplierOf(part, key % OFFERS), below(40), money(4, 12));
  }

  private long supplierOf(long part, long offer) {
    return (part + offer) % suppliers;
  }

  private Row customer(long id) {
    String phone = oneOf("13", "31", "23", "40") + "-" + id;
    return Row.of(
        id, "Customer#" + id, below(3), phone, money(-40, 400), oneOf("BUILDING", "MACHINERY"));
  }

  /** A third of the customers never order. */
  private Row order(long id) {
    return Row.of(
        id,
        below(customers * 2 / 3),
        oneOf("F", "F", "O"),
        money(4, 4000),
        day(),
        oneOf("1-URGENT", "2-HIGH", "3-MEDIUM"),
        below(2),
        oneOf("none", "special packing requests"));
  }

  private Row line(long key) {
    long part = below(parts);
    LocalDate shipped = day();
    return Row.of(
        key / LINES,
        key % LINES,
        part,
        supplierOf(part, below(OFFERS)),
        money(4, 160),
        money(4, 4000),
        money(0, 3),
        money(0, 2),
        oneOf("R", "A", "N"),
        oneOf("F", "O"),
        shipped,
        shipped.plusDays(below(30) - 5),
        shipped.plusDays(below(20)),
        oneOf("MAIL", "AIR", "SHIP"));
  }

  private LocalDate day() {
    return LocalDate.of(1995, 1, 1).plusDays(below(730));
  }

  /** So many quarters, from the first number up to the second. */
  private BigDecimal money(int least, int bound) {
    return BigDecimal.valueOf((least + below(bound - least)) * 25, 2);
  }

  private long below(int bound) {
    return random.nextInt(bound);
  }

  private Object oneOf(Object... values) {
    return values[random.nextInt(values.length)];
  }
}
