package io.afterimage.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.afterimage.error.BadRecordException;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How every database moves rows, keeps transactions apart and reports faults. */
abstract class SessionContract {
  private final Engine engine;
  private Fixture db;
  private Session session;
  private SqlTable people;

  SessionContract(Engine engine) {
    this.engine = engine;
  }

  @BeforeEach
  void open() throws SQLException {
    db = new Fixture(engine);
    session = db.session;
    people =
        db.create(
            "people",
            1,
            db.key("id", Kind.INT64),
            db.column("name", Kind.TEXT),
            db.column("age", Kind.INT32));
  }

  @AfterEach
  void close() {
    if (db != null) {
      db.close();
    }
  }

  @Test
  void upsertKeepsColumnsThatItDoesNotName() throws SQLException {
    db.insert(people, Row.of(1L, "ada", 36L));

    session.upsert(
        people.withColumns(people.columns().subList(0, 2)),
        List.of(Row.of(1L, "Ada"), Row.of(2L, "bo")));
    session.upsert(people.withColumns(people.key()), List.of(Row.of(1L), Row.of(3L)));

    assertThat(db.rows(people))
        .containsExactly(Row.of(1L, "Ada", 36L), Row.of(2L, "bo", null), Row.of(3L, null, null));
  }

  @Test
  void updateAndDeletePassOverMissingKeys() throws SQLException {
    db.insert(people, Row.of(1L, "ada", 36L), Row.of(2L, "bo", 1L));
    SqlTable keyLast =
        people.withColumns(List.of(people.columns().get(2), people.columns().get(0)));

    session.update(keyLast, List.of(Row.of(37L, 1L), Row.of(5L, 9L)));
    session.delete(people, List.of(Row.of(2L), Row.of(9L)));

    assertThat(db.rows(people)).containsExactly(Row.of(1L, "ada", 37L));
  }

  @Test
  void noRowsIsNoWork() throws SQLException {
    session.insert(people, List.of());
    session.upsert(people, List.of());
    session.update(people, List.of());
    session.delete(people, List.of());
    List<Row> found = new ArrayList<>();
    session.lookup(people, List.of(), (row, index) -> found.add(row));
    session.lookupLast(people, List.of(), people.columns().get(2), (row, index) -> found.add(row));

    assertThat(found).isEmpty();
    assertThat(db.rows(people)).isEmpty();
  }

  @Test
  void batchLargerThanOnePacketLandsWhole() throws SQLException {
    List<Row> rows =
        LongStream.range(0, 6000)
            .mapToObj(id -> Row.of(id, id % 1000 == 0 ? "'".repeat(3_000_000) : "n" + id, id))
            .toList();
    List<Row> keys = LongStream.range(0, 6000).mapToObj(Row::of).toList();

    session.insert(people, rows);
    Row[] found = new Row[keys.size()];
    session.lookup(people, keys, (row, index) -> found[index] = row);
    assertThat(Arrays.asList(found).equals(rows)).isTrue();

    session.delete(people, keys.subList(1, keys.size()));
    assertThat(db.rows(people)).hasSize(1);
  }

  @Test
  void keysThatDifferInCaseOrTrailingSpaceStayDistinctAndSortByCodePoint() throws SQLException {
    SqlTable codes = db.create("codes", 1, db.key("code", Kind.TEXT));
    List<Row> keys = Stream.of("", "A", "B", "a", "a ", "e", "é").map(Row::of).toList();

    session.upsert(codes, keys);
    assertThat(db.rows(codes)).isEqualTo(keys);

    session.delete(codes, List.of(Row.of("a")));
    assertThat(db.rows(codes)).hasSize(6).contains(Row.of("A"), Row.of("a "));
  }

  @Test
  void lookupFindsAllOrTheLastOfEachKeyInALog() throws SQLException {
    SqlTable log = log();
    db.insert(
        log,
        Row.of("a", 1L, "10"),
        Row.of("a", 1L, "9"),
        Row.of("a", 2L, "5"),
        Row.of("A", 1L, "Z"),
        Row.of("A", 1L, "a"),
        Row.of(null, null, "7"));
    List<Row> keys = List.of(Row.of("none", 1L), Row.of("A", 1L), Row.of("a", 1L));

    List<String> all = new ArrayList<>();
    session.lookup(log, keys, (row, index) -> all.add(index + ":" + row.get(2)));
    List<String> last = new ArrayList<>();
    session.lookupLast(
        log.withColumns(log.columns().subList(2, 3)),
        keys,
        log.columns().get(2),
        (row, index) -> last.add(index + ":" + row.get(0)));

    assertThat(all).containsExactlyInAnyOrder("1:Z", "1:a", "2:10", "2:9");
    assertThat(last).containsExactlyInAnyOrder("1:a", "2:9");
  }

  @Test
  void pagesFollowACompositeKeyAndLeaveOutNulls() throws SQLException {
    SqlTable log = log();
    db.insert(
        log,
        Row.of("b", 1L, "x"),
        Row.of("a", 10L, "x"),
        Row.of(null, null, "x"),
        Row.of("a", 9L, "x"));

    assertThat(session.page(log, null, 1)).containsExactly(Row.of("a", 9L, "x"));
    assertThat(session.page(log, Row.of("a", 9L), 5))
        .containsExactly(Row.of("a", 10L, "x"), Row.of("b", 1L, "x"));
  }

  private SqlTable log() throws SQLException {
    SqlTable log =
        db.create(
            "log",
            0,
            db.key("code", Kind.TEXT),
            db.key("n", Kind.INT32),
            session.dialect().asciiColumn("position", 255));
    db.run(List.of(session.ddl().createIndex("log_key", log.name(), log.columns(), true)));
    return log.withKey(log.columns().subList(0, 2));
  }

  @Test
  void deleteCopiesMatchesNullAndStopsAtItsCount() throws SQLException {
    SqlTable bag = db.create("bag", 0, db.column("a", Kind.TEXT), db.column("b", Kind.JSON));
    db.insert(
        bag,
        Row.of("x", null),
        Row.of("x", null),
        Row.of("x", null),
        Row.of("X", null),
        Row.of("x", "{}"));

    assertThat(session.deleteCopies(bag, Row.of("x", null), 2)).isEqualTo(2);
    assertThat(session.deleteCopies(bag, Row.of("x", null), 2)).isOne();
    assertThat(session.deleteCopies(bag, Row.of("x", "{}"), 2)).isOne();
  }

  @Test
  void callersStatementsTakeTypedParameters() throws SQLException {
    db.insert(people, Row.of(1L, "ada", 36L), Row.of(2L, "bo", 7L));
    List<SqlColumn> age = people.columns().subList(2, 3);
    String older = " FROM people WHERE age > " + session.bindMarker(age.get(0));

    List<Row> streamed = new ArrayList<>();
    session.stream(
        "SELECT " + session.selectList("people", people.columns()) + older,
        people.columns(),
        age,
        Row.of(10L),
        streamed::add);

    assertThat(streamed).containsExactly(Row.of(1L, "ada", 36L));
    assertThat(session.execute("DELETE" + older, age, Row.of(1L))).isEqualTo(2);
  }

  @Test
  void namesStayText() throws SQLException {
    SqlTable odd =
        db.create(
            "Or\"d`er? 'é'; --",
            1,
            db.key("select", Kind.INT64),
            db.column("a\"b`c?\\%s", Kind.TEXT),
            db.column("n", Kind.DATE));
    List<Row> rows =
        LongStream.range(0, 100).mapToObj(id -> Row.of(id, "x", LocalDate.EPOCH)).toList();

    session.insert(odd, rows);
    session.upsert(odd, rows);
    session.update(odd, rows);

    assertThat(db.rows(odd)).isEqualTo(rows);
    assertThat(db.inspect(odd.name().name()).columns()).hasSize(3);
  }

  @Test
  void rollbackAndCloseUndoWhatWasNotCommitted() throws SQLException {
    List<Row> rows = LongStream.range(0, 100).mapToObj(id -> Row.of(id, "x", id)).toList();
    session.begin();
    session.insert(people, rows);
    session.rollback();
    try (Session other = db.open(ZoneOffset.UTC)) {
      other.insert(people, rows);
    }

    db.insert(people, rows.get(0));
    assertThat(db.rows(people)).hasSize(1);
  }

  @Test
  void snapshotSeesOneMomentAndBlocksNoWriter() throws SQLException {
    try (Session reader = db.open(ZoneOffset.UTC)) {
      reader.beginSnapshot();
      db.insert(people, Row.of(1L, "ada", 36L));
      assertThat(reader.page(people, null, 5)).isEmpty();
      reader.commit();

      assertThat(reader.page(people, null, 5)).hasSize(1);
      db.insert(people, Row.of(2L, "bo", 7L));
      reader.begin();
      assertThat(reader.page(people, null, 5)).hasSize(2);
      reader.delete(people, List.of(Row.of(1L)));
      reader.commit();
    }
  }

  @Test
  void aSelectFiltersOrdersAndLimits() throws SQLException {
    Row bob = Row.of(2L, "bob", 30L);
    Row cy = Row.of(3L, "cy", 30L);
    db.insert(people, Row.of(1L, "ada", 40L), bob, cy, Row.of(4L, "di", 20L));
    List<SqlColumn> ageAndName = List.of(people.column("age"), people.column("name"));

    assertThat(everyone().where("{age} = ?", 30L).orderBy("{id} DESC").limit(1).rows())
        .containsExactly(cy);
    assertThat(
            everyone()
                .whereAfter(ageAndName, Row.of(30L, "al"))
                .orderBy(ageAndName)
                .limit(2)
                .rows())
        .containsExactly(bob, cy);
    assertThat(everyone().columns(ageAndName.subList(0, 1)).distinct().limit(9).rows()).hasSize(3);
    assertThat(everyone().count()).isEqualTo(4);
    assertThat(everyone().limit(3).count()).isEqualTo(3);
    assertThat(everyone().max(people.column("age"))).isEqualTo(40L);
    assertThat(everyone().where("{age} > ?", 40L).exists()).isFalse();
  }

  @Test
  void rowsThatAnotherSessionHasLockedCanBePassedOver() throws SQLException {
    db.insert(people, Row.of(1L, "ada", 40L), Row.of(2L, "bob", 30L));
    assertThat(session.inTransaction(() -> everyone().lockThoseFree())).hasSize(2);
    if (session.dialect().singleWriter()) {
      return; // No other session can hold a row while this one writes.
    }

    try (Session other = db.open(ZoneOffset.UTC)) {
      other.begin();
      Select.from(other, people).where("{id} = ?", 1L).lock();

      assertThat(everyone().lockThoseFree()).containsExactly(Row.of(2L, "bob", 30L));
    }
  }

  private Select everyone() {
    return Select.from(session, people);
  }

  @Test
  void writersThatLockARowLoseNoUpdate() throws Exception {
    db.insert(people, Row.of(1L, "ada", 0L));
    List<SqlColumn> age = people.columns().subList(2, 3);

    Parallel.run(
        3,
        () -> {
          try (Session writer = db.open(ZoneOffset.UTC)) {
            for (int i = 0; i < 10; i++) {
              writer.begin();
              Row seen = Select.from(writer, people).columns(age).lock().get(0);
              writer.upsert(people, List.of(Row.of(1L, "ada", (Long) seen.get(0) + 1)));
              writer.commit();
            }
          }
        });

    assertThat(db.rows(people)).containsExactly(Row.of(1L, "ada", 30L));
  }

  @Test
  void secondUniqueIndexIsAFaultOfOrderAndNeverHitsAnotherRow() throws SQLException {
    SqlTable users =
        db.create(
            "users",
            1,
            db.key("id", Kind.INT64),
            db.key("email", Kind.TEXT),
            db.column("n", Kind.INT32));
    db.run(
        List.of(
            session
                .ddl()
                .createIndex("users_email", users.name(), users.columns().subList(1, 2), true)));
    db.insert(users, Row.of(1L, "it's \"secret\"\nsecret", 1L));

    SQLException error =
        catchThrowableOfType(
            SQLException.class,
            () -> session.upsert(users, List.of(Row.of(2L, "it's \"secret\"\nsecret", 2L))));
    session.rollback();

    assertThat(session.dialect().classify(error)).isEqualTo(ErrorKind.CONSTRAINT_VIOLATION);
    assertThat(session.dialect().describe(error)).doesNotContain("secret").hasLineCount(1);
    assertThat(db.rows(users)).singleElement().extracting(row -> row.get(2)).isEqualTo(1L);
  }

  @Test
  void brokenCheckIsTheRowsFaultAndAMissingTableIsNot() throws SQLException {
    db.run(
        List.of(
            "CREATE TABLE checked (id BIGINT PRIMARY KEY, word VARCHAR(9) NOT NULL CHECK (word <> 'secret'))"));
    SqlTable checked = db.adopt("checked", Type.of(Kind.INT64), Type.of(Kind.TEXT));
    SqlTable missing = new SqlTable(new TableName(null, "missing"), people.columns(), people.key());

    for (String word : new String[] {"secret", null}) {
      List<Row> rows =
          LongStream.range(0, 100).mapToObj(id -> Row.of(id, id == 70 ? word : "fine")).toList();
      SQLException error =
          catchThrowableOfType(SQLException.class, () -> session.insert(checked, rows));
      session.rollback();
      assertThat(session.dialect().classify(error)).isEqualTo(ErrorKind.DATA);
      assertThat(session.dialect().describe(error)).doesNotContain("70, secret");
    }
    SQLException error =
        catchThrowableOfType(SQLException.class, () -> db.insert(missing, Row.of(1L, "a", 1L)));
    assertThat(session.dialect().classify(error)).isEqualTo(ErrorKind.FATAL);
    assertThat(session.dialect().describe(error)).contains("missing");
  }

  @Test
  void halfASurrogatePairIsRefusedByNameAndTheSessionGoesOn() throws SQLException {
    List<Row> rows =
        LongStream.range(0, 100)
            .mapToObj(id -> Row.of(id, id == 70 ? "secret\ud83d" : "fine", id))
            .toList();

    assertThatThrownBy(() -> session.insert(people, rows))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("name", "people", "surrogate")
        .hasMessageNotContaining("secret");
    session.rollback();

    db.insert(people, rows.subList(0, 70).toArray(Row[]::new));
    assertThat(db.rows(people)).hasSize(70);
  }
}
