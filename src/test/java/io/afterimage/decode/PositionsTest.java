package io.afterimage.decode;

import static io.afterimage.decode.Records.change;
import static io.afterimage.decode.Records.from;
import static io.afterimage.decode.Records.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.error.BadRecordException;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each list is one key's history in its true order. Only the first two sources are in the captures.
 */
class PositionsTest {
  @Test
  void postgresRanksALateCommitAboveAHigherLsn() {
    assertAscending(
        from("r", "'lsn':90,'sequence':'[null,\\'90\\']'"),
        from("d", "'lsn':200,'sequence':'[\\'100\\',\\'200\\']'"),
        from("c", "'lsn':150,'sequence':'[\\'210\\',\\'150\\']'"),
        from("r", "'lsn':null,'snapshot':'incremental','sequence':'[\\'300\\',\\'300\\']'"),
        from("u", "'lsn':'0/1000'"));
    assertThat(change(from("r", "'sequence':'[\\'7\\',\\'9\\']'")).source().lsn()).isEqualTo(9);
  }

  @Test
  void binlogsGoByFileNumberThenPositionThenRow() {
    assertAscending(
        from("r", "'file':'db.1-bin.999999','pos':900,'row':0"),
        from("u", "'file':'db.1-bin.999999','pos':900,'row':0"),
        from("u", "'file':'db.1-bin.999999','pos':900,'row':10"),
        from("u", "'file':'db.1-bin.999999','pos':1000,'row':0"),
        from("u", "'file':'db.1-bin.1000000','pos':4,'row':0"));
    assertThat(change(from("u", "'file':'b.1','pos':4,'gtid':'0-7-17'")).source())
        .extracting(SourceMetadata::lsn, SourceMetadata::txid)
        .containsExactly(null, "0-7-17");
  }

  @Test
  void sqlServerGoesByCommitThenChangeThenSerialNumber() {
    String commit = "'commit_lsn':'00000027:00000758:0005',";
    assertAscending(
        from("r", commit + "'change_lsn':null,'event_serial_no':null"),
        from("d", commit + "'change_lsn':'00000027:00000758:0003','event_serial_no':1"),
        from("c", commit + "'change_lsn':'00000027:00000758:0003','event_serial_no':2"),
        from("u", commit + "'change_lsn':'00000027:00000758:0004','event_serial_no':2"),
        from(
            "u",
            "'commit_lsn':'00000027:00000ac0:0002','change_lsn':'00000026:00000001:0001','event_serial_no':2"),
        from(
            "u",
            "'commit_lsn':'ffffffff:00000000:0001','change_lsn':'ffffffff:00000000:0000','event_serial_no':2"));
  }

  @Test
  void oracleGoesByCommitSoThatAnOpenTransactionFollowsTheSnapshot() {
    assertAscending(
        from("r", "'scn':'1000','commit_scn':null,'ssn':0"),
        from("u", "'scn':'990','commit_scn':'1005','txSeq':9,'rs_id':' 0x0000c5.00001a2b.0010 '"),
        from("u", "'scn':'990','commit_scn':'1005','txSeq':10,'rs_id':null"),
        from("u", "'scn':'1010','commit_scn':'1011','rs_id':'0x0000c5.00001a2b.0010','ssn':0"),
        from("u", "'scn':'1010','commit_scn':'1011','rs_id':'0x0000c5.00001a2b.0010','ssn':1"),
        from("u", "'scn':'1010','commit_scn':'1011','rs_id':'0x0000c5.00001a2c.0004','ssn':0"));
    String lcr =
        "'scn':'2122185','commit_scn':'2122186','lcr_position':'00000000002061ca000000010000000100000000002061c9";
    assertAscending(from("u", lcr + "000000010000000102'"), from("u", lcr + "000000020000000102'"));
  }

  @Test
  void mongoTellsTheChangesOfOneTransactionApart() {
    assertAscending(
        mongo(5000, 9, null), mongo(6000, 1, 1), mongo(6000, 1, 2), mongo(6000, 2, null));
  }

  @Test
  void whatHasNoPositionIsOrderedByOffset() {
    for (SinkRecord record :
        List.of(from("u", "'table':'t'"), from("r", "'file':'','pos':0,'row':0"))) {
      assertThat(change(record).position())
          .isEqualTo(SourcePosition.of(SourcePosition.Promise.ORDERED, new long[] {40}));
      assertThat(change(record).stream().log())
          .isEqualTo(SourceStream.partitionLog(Records.TOPIC, 2));
    }
  }

  @Test
  void shardsHaveLogsOfTheirOwn() {
    assertThat(Stream.of("'name':'a','db':'x'", "'name':'b','db':'x'", "'name':'a','db':'y'"))
        .map(server -> change(from("u", "'lsn':1," + server)).stream().log())
        .doesNotHaveDuplicates();
  }

  @Test
  void namedFieldsOrderAnyOtherSource() {
    assertThat(
            Stream.of(
                "'seg':9,'at':'zz'",
                "'seg':10,'at':null",
                "'seg':10,'at':'0fff'",
                "'seg':10,'at':'1000'",
                "'seg':10,'at':'10000'"))
        .map(source -> change(from("u", source), "position.fields=seg,source.at").rank())
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void aColumnOrdersPlainRowsByItsMeaning() {
    assertThat(
            Stream.of(
                "'1969-12-31'",
                "'2026-01-01T12:00:00+05:00'",
                "'2026-01-01 08:00:00'",
                "'2026-01-01T08:00:00.5Z'"))
        .map(PositionsTest::rankOfRow)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(Stream.of("-10", "-9.5", "0", "9.55", "10.5", "18446744073709551615"))
        .map(PositionsTest::rankOfRow)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Property(tries = 200, seed = "7")
  void aNumericColumnOrdersAsNumbersDo(
      @ForAll long a, @ForAll @LongRange(min = -1000, max = 1000) long b) {
    assertThat(Integer.signum(rankOfRow("" + a).compareTo(rankOfRow("" + b))))
        .isEqualTo(Long.compare(a, b));
  }

  @Test
  void aRowWithoutItsOrderingColumnIsRefused() {
    assertThatThrownBy(() -> rankOfRow("null"))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("position.fields");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'lsn':-1",
        "'lsn':'x'",
        "'lsn':1.5",
        "'file':'binlog','pos':4",
        "'commit_lsn':'g:h:i'",
        "'scn':'one'"
      })
  void aMalformedPositionIsRefused(String source) {
    assertThatThrownBy(() -> change(from("u", source)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("position");
  }

  private static Position rankOfRow(String version) {
    return change(json("{'id':1}", "{'id':1,'version':" + version + "}"), "position.fields=version")
        .rank();
  }

  private static SinkRecord mongo(long millis, int ord, Integer order) {
    return json(
        "{'id':'1'}",
        "{'op':'u','after':'{\\'_id\\':1}','source':{'collection':'c','ts_ms':"
            + millis
            + ",'ord':"
            + ord
            + ",'txnNumber':"
            + (order == null ? null : 4)
            + "},'transaction':{'id':'s:4','total_order':"
            + order
            + "}}");
  }

  private static void assertAscending(SinkRecord... records) {
    List<Change> changes = Stream.of(records).map(Records::change).toList();
    assertThat(changes).map(Change::rank).isSorted().doesNotHaveDuplicates();
    assertThat(changes).map(Change::identity).doesNotHaveDuplicates();
    assertThat(changes)
        .map(Change::stream)
        .containsOnly(changes.get(0).stream())
        .noneMatch(SourceStream::ordersByOffset);
  }
}
