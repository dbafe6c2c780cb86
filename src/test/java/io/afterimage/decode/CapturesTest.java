package io.afterimage.decode;

import static io.afterimage.decode.Records.changes;
import static io.afterimage.decode.Records.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.FastJsonConverter;
import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.TransactionEnd;
import io.afterimage.testkit.Corpus;
import io.afterimage.types.Interval;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the decoder makes of events that real connectors sent. */
class CapturesTest {
  static List<Corpus> captures() {
    return Corpus.all();
  }

  @ParameterizedTest
  @MethodSource("captures")
  void jsonAsBytesReadsAsItDoesThroughAConverter(Corpus corpus) {
    List<SinkRecord> converted = Records.captured(corpus, new FastJsonConverter());
    List<SinkRecord> raw = new ArrayList<>();
    for (String line : corpus.eventLines()) {
      JsonNode event = Records.parse(line);
      SinkRecord record = converted.get(raw.size());
      raw.add(
          record.newRecord(
              record.topic(),
              record.kafkaPartition(),
              Schema.OPTIONAL_BYTES_SCHEMA,
              Records.bytes(event.get("key")),
              Schema.OPTIONAL_BYTES_SCHEMA,
              Records.bytes(event.get("value")),
              null));
    }
    assertThat(Records.decodeAll(raw)).hasSameSizeAs(raw).isEqualTo(Records.decodeAll(converted));
  }

  @ParameterizedTest
  @MethodSource("captures")
  void changesOfAKeyThatShareAnIdentityAreCopies(Corpus corpus) {
    Map<List<Object>, Row> seen = new HashMap<>();
    for (Change change : changes(corpus.name())) {
      if (change.key().size() > 0 && change.after() != null) {
        List<Object> identity = List.of(change.table(), change.key(), change.identity());
        assertThat(seen.computeIfAbsent(identity, unseen -> change.after()))
            .isEqualTo(change.after());
      }
    }
    assertThat(seen).isNotEmpty();
  }

  @Test
  void extremesOfPostgresTypesKeepTheirValues() {
    assertThat(row("pg-types", "kinds", 12L))
        .containsEntry("i8", Long.MAX_VALUE)
        .containsEntry("f4", 3.4e38f)
        .containsEntry("fixed", new BigDecimal("-9999999999999999999999999999.9999999999"))
        .containsEntry(
            "free", new BigDecimal("123456789012345678901234567890.12345678901234567890123456789"))
        .containsEntry("day", LocalDate.of(1, 1, 1))
        .containsEntry("stamp", LocalDateTime.parse("1582-10-05T00:00"))
        .containsEntry("stamp_ms", LocalDateTime.parse("1969-12-31T23:59:59.999"))
        .containsEntry("instant", Instant.parse("1899-12-31T23:59:59.999999Z"))
        .containsEntry("doc", "null")
        .containsEntry("words", Arrays.asList(null, ""));
    assertThat(row("pg-types", "kinds", 24L))
        .containsEntry("f4", Float.NaN)
        .containsEntry("f8", Double.NEGATIVE_INFINITY)
        .containsEntry("clock", Duration.ofHours(24))
        .containsEntry("stamp", LocalDateTime.MAX)
        .containsEntry("instant", Instant.MIN);
    assertThat(row("pg-types", "odd", UUID.fromString("20000000-0000-4000-8000-000000000001")))
        .containsEntry("bits", "1010000011")
        .containsEntry("span", new Interval(0, 0, 93_784_500_000L))
        .containsEntry("clock_tz", OffsetTime.parse("08:00Z"))
        .containsEntry(
            "spot",
            "{\"x\":1.5,\"y\":2.0,\"wkb\":\"0101000000000000000000f83f0000000000000040\",\"srid\":null}");
  }

  @Test
  void otherEncodingsGiveTheSameValues() {
    assertThat(row("pg-types-other-modes", "kinds", 21L)).isEqualTo(row("pg-types", "kinds", 21L));
    assertThat(row("pg-types-other-modes", "kinds", 24L)).containsEntry("stamp", LocalDateTime.MAX);
  }

  @Test
  void mysqlTimesAreElapsedTimes() {
    assertThat(row("mysql-basic", "kinds", 1L))
        .containsEntry("clock", Duration.parse("-PT838H59M59S"))
        .containsEntry("bits", "10101")
        .containsEntry("price", new BigDecimal("-12.3456"));
  }

  @Test
  void nullStaysNullWhereTheColumnHasADefault() {
    assertThat(changes("pg-null-default"))
        .anyMatch(
            change ->
                change.after() != null
                    && IntStream.range(0, change.after().size())
                        .anyMatch(
                            i ->
                                change.after().get(i) == null
                                    && change.schema().columns().get(i).defaultValue() != null));
  }

  @Test
  void defaultIdentityGivesBlankDeletesAndPlaceholders() {
    List<Change> changes = changes("pg-default-identity");
    assertThat(changes)
        .filteredOn(change -> change.op() == Op.DELETE)
        .hasSize(2)
        .allMatch(change -> change.hints().contains(Hint.BLANK_BEFORE));
    Change moved =
        changes.stream()
            .filter(change -> change.key().get(0).equals(20L))
            .findFirst()
            .orElseThrow();
    assertThat(moved.hints()).containsExactly(Hint.KEY_CHANGE);
    assertThat(moved.after())
        .isEqualTo(
            Row.of(
                20L,
                "title 2",
                1L,
                Missing.UNCHANGED,
                Missing.UNCHANGED,
                Missing.UNCHANGED,
                Missing.UNCHANGED));
    assertThat(changes("pg-basic")).noneMatch(change -> change.hints().contains(Hint.BLANK_BEFORE));
  }

  @Test
  void everyTransactionsEndCountsItsMarkedChanges() {
    List<Event> events =
        Records.decodeAll(Records.captured(Corpus.of("pg-transactions"), new FastJsonConverter()));
    Map<String, Map<String, Long>> counted = new HashMap<>();
    Map<String, Map<String, Long>> announced = new HashMap<>();
    for (Event event : events) {
      if (event instanceof Change change && change.transaction() != null) {
        counted
            .computeIfAbsent(change.transaction().id(), id -> new HashMap<>())
            .merge(change.transaction().collection(), 1L, Long::sum);
      } else if (event instanceof TransactionEnd end) {
        assertThat(end.commit()).isPositive();
        announced.put(end.id(), end.counts());
      }
    }
    assertThat(counted).isNotEmpty().isEqualTo(announced);
  }

  @Test
  void eventsOfOneSchemaShareTheirRowSchemaAndSourceStream() {
    List<Change> accounts =
        changes("pg-transactions").stream()
            .filter(change -> change.table().endsWith("accounts"))
            .toList();
    assertThat(accounts)
        .hasSizeGreaterThan(10)
        .allSatisfy(
            change -> {
              assertThat(change.schema()).isSameAs(accounts.get(0).schema());
              assertThat(change.stream()).isSameAs(accounts.get(0).stream());
            });
  }

  private static Map<String, Object> row(String capture, String table, Object key) {
    Change change =
        changes(capture).stream()
            .filter(each -> each.table().endsWith(table) && each.key().equals(Row.of(key)))
            .findFirst()
            .orElseThrow();
    return named(change, change.after());
  }
}
