package io.afterimage.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.sql.Alteration;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import io.afterimage.types.ValueEquality;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Whatever way a value is written, and in whatever time zone, it reads back the same. */
abstract class RoundTripContract {
  private final Engine engine;
  private final TimeZone zone = TimeZone.getDefault();
  private Fixture db;
  private SqlTable table;

  RoundTripContract(Engine engine) {
    this.engine = engine;
  }

  @BeforeProperty
  void createTableOfAllTypes() throws SQLException {
    db = new Fixture(engine);
    List<SqlColumn> columns = new ArrayList<>(List.of(db.key("id", Kind.INT64)));
    RandomValues.TYPES.forEach(type -> columns.add(db.column(Types.name(type), type)));
    table = db.create("everything", 1, columns.toArray(SqlColumn[]::new));
  }

  @AfterProperty
  void drop() {
    TimeZone.setDefault(zone);
    if (db != null) {
      db.close();
    }
  }

  @Provide
  Arbitrary<List<Row>> batches() {
    return new RandomValues(engine)
        .rows(RandomValues.TYPES)
        .list()
        .ofMinSize(1)
        .ofMaxSize(60)
        .withSizeDistribution(RandomDistribution.uniform());
  }

  @Provide
  Arbitrary<String> zones() {
    return Arbitraries.of("Pacific/Apia", "Asia/Kathmandu", "Europe/Amsterdam", "America/St_Johns");
  }

  @Property(
      tries = 10,
      seed = "4101",
      shrinking = ShrinkingMode.OFF,
      edgeCases = EdgeCasesMode.NONE)
  void everyWayOfWritingKeepsEveryValue(
      @ForAll("batches") List<Row> batch, @ForAll("zones") String jvmZone) throws SQLException {
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    try (Session session = db.open(ZoneOffset.UTC)) {
      session.insert(table, numbered(batch, 0));
      assertSame(session.page(table, null, 100), numbered(batch, 0));

      session.upsert(table, numbered(batch, 1));
      assertSame(lookUp(session, batch.size()), numbered(batch, 1));

      session.update(table, numbered(batch, 2));
      assertSame(lookUp(session, batch.size()), numbered(batch, 2));

      assertThat(session.deleteCopies(table, numbered(batch, 2).get(0), 2)).isOne();
    }
  }

  @Property(tries = 1, seed = "4107", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void aRowIndexHoldsAndFindsEveryValue(@ForAll("batches") List<Row> batch) throws SQLException {
    Ddl ddl = db.session.ddl();
    List<SqlColumn> left = new ArrayList<>(table.columns());
    while (!ddl.rowIndexColumns(left).isEmpty()) {
      List<SqlColumn> some = ddl.rowIndexColumns(left);
      left.removeAll(some);
      db.run(List.of(ddl.createRowIndex(Ddl.ROW_INDEX + left.size(), table.name(), some)));
    }
    db.session.insert(table, numbered(batch, 0));

    for (Row row : numbered(batch, 0)) {
      assertThat(db.session.deleteCopies(table, row, 2)).isOne();
    }
  }

  @Property(tries = 4, seed = "4104", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void defaultOfEveryTypeFillsExistingRows(@ForAll("batches") List<Row> batch) throws SQLException {
    Row row = numbered(batch, 0).get(0);
    db.insert(db.create("grown", 1, table.key().get(0)), Row.of(0L));
    db.alter(
        "grown",
        IntStream.range(1, row.size())
            .mapToObj(
                i -> new Alteration.Add(new NewColumn(table.columns().get(i), true, row.get(i))))
            .toArray(Alteration[]::new));

    assertSame(
        db.rows(new SqlTable(new TableName(null, "grown"), table.columns(), table.key())),
        List.of(row));
    db.run(List.of("DROP TABLE grown"));
  }

  @Example
  void inspectionSpellsEachTypeAsItWasCreated() throws SQLException {
    assertThat(db.inspect("everything").columns().stream().map(ExistingColumn::sqlType))
        .containsExactlyElementsOf(table.columns().stream().map(SqlColumn::sqlType).toList());
  }

  @Example
  void everyTypeServesAsKey() throws SQLException {
    Random random = new Random(4113);
    for (Type type : RandomValues.TYPES) {
      if (type.kind() == Kind.ARRAY && !type.equals(Type.arrayOf(Type.of(Kind.INT32)))) {
        continue;
      }
      var generator = new RandomValues(engine).values(type).generator(1000);
      List<Row> keys =
          Stream.generate(
                  () -> Row.of(ValueEquality.canonical(type, generator.next(random).value())))
              .limit(30)
              .distinct()
              .toList();
      SqlTable keyed =
          db.create("by " + Types.name(type), 1, db.session.dialect().column("k", type, true));
      List<Row> stored = type.kind() == Kind.INTERVAL ? keys.subList(0, 1) : keys;
      db.session.upsert(keyed, stored);

      Row[] found = new Row[stored.size()];
      db.session.lookup(keyed, stored, (row, index) -> found[index] = row);
      assertThat(found).as(Types.name(type)).containsExactlyElementsOf(stored);

      List<Row> paged = new ArrayList<>();
      for (List<Row> page = db.session.page(keyed, null, 7);
          !page.isEmpty();
          page = db.session.page(keyed, page.get(page.size() - 1), 7)) {
        paged.addAll(page);
      }
      assertThat(paged).as(Types.name(type)).containsExactlyInAnyOrderElementsOf(stored);

      db.session.delete(keyed, stored);
      assertThat(db.rows(keyed)).as(Types.name(type)).isEmpty();
    }
  }

  /** The rows with ids from 0, each holding the values of the row that many places on. */
  private static List<Row> numbered(List<Row> batch, int shift) {
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < batch.size(); id++) {
      List<Object> values =
          new ArrayList<>(Arrays.asList(batch.get((id + shift) % batch.size()).toArray()));
      values.add(0, (long) id);
      rows.add(new Row(values.toArray()));
    }
    return rows;
  }

  private List<Row> lookUp(Session session, int count) throws SQLException {
    Row[] found = new Row[count];
    session.lookup(
        table,
        LongStream.range(0, count).mapToObj(Row::of).toList(),
        (row, index) -> found[index] = row);
    return List.of(found);
  }

  private void assertSame(List<Row> actual, List<Row> expected) {
    assertThat(actual).hasSameSizeAs(expected);
    for (int row = 0; row < actual.size(); row++) {
      for (int i = 0; i < table.columns().size(); i++) {
        assertThat(actual.get(row).get(i))
            .as(table.columns().get(i).name())
            .isEqualTo(expected.get(row).get(i));
      }
    }
  }
}
