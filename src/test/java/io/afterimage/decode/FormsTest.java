package io.afterimage.decode;

import static io.afterimage.decode.Records.change;
import static io.afterimage.decode.Records.columns;
import static io.afterimage.decode.Records.decoder;
import static io.afterimage.decode.Records.json;
import static io.afterimage.decode.Records.only;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.change.Change;
import io.afterimage.change.ControlEvent;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.change.TransactionMetadata;
import io.afterimage.types.Row;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormsTest {
  private static final String KEY = "{'id':1}";
  private static final String REWRITTEN =
      "{'id':1,'__v':3,'__deleted':'true','__op':'d','__lsn':77,'__source_ts_ms':5,'__ts_ms':6}";

  @Test
  void aBareEnvelopeNeedsOnlyTheNameOfItsKey() {
    Change change =
        change(
            json(
                null,
                "{'op':'u','source':{'table':'orders','lsn':8100234,'txid':5521,'ts_ms':1000},"
                    + "'before':{'order_id':17,'status':'packed'},'after':{'order_id':17,'status':'shipped'},'captured_ts_ms':1420}"),
            "primary.key.fields=order_id",
            "collection.name.format=${source.table}");
    assertThat(change.table()).isEqualTo("orders");
    assertThat(change.key()).isEqualTo(Row.of(17L));
    assertThat(change.before()).isEqualTo(Row.of(17L, "packed"));
    assertThat(change.source()).isEqualTo(new SourceMetadata(8100234L, 1000L, 1420L, "5521"));
  }

  @Test
  void aRewrittenDeleteKeepsItsPositionAndLosesItsMetadata() {
    Change change = change(json(KEY, REWRITTEN));
    assertThat(change.op()).isEqualTo(Op.DELETE);
    assertThat(columns(change)).containsExactly("id", "__v");
    assertThat(change.source()).isEqualTo(new SourceMetadata(77L, 5L, 6L, null));
    assertThat(change.stream().deletesByTombstone()).isFalse();
  }

  @Test
  void anotherSinksTableKeepsItsMetadataColumnsAndItsSoftDeletes() {
    Change soft = change(json(KEY, REWRITTEN), "pk.mode=record_key");
    assertThat(soft.op()).isEqualTo(Op.UPDATE);
    assertThat(Records.named(soft, soft.after())).containsEntry("__deleted", "true");
    assertThat(change(json(KEY, REWRITTEN), "pk.mode=record_key", "delete.enabled=true").op())
        .isEqualTo(Op.DELETE);
  }

  @Test
  void headersGiveRowsAndTheirDeletesOneLog() {
    Change create =
        change(json(KEY, "{'id':1}", "__op=c", "__lsn=150", "__source_sequence=[\"210\",\"150\"]"));
    Change delete = change(json(KEY, null, "__op=d", "__lsn=300"));
    assertThat(List.of(create.op(), delete.op())).containsExactly(Op.CREATE, Op.DELETE);
    assertThat(create.position()).isEqualTo(SourcePosition.ofLsn(150, 210L));
    assertThat(delete.stream()).isEqualTo(create.stream());
  }

  @Test
  void aTombstoneHasTheSourceStreamOfABareRow() {
    Change row = change(json(KEY, "{'id':1,'op':'c','source':'web','after':'lunch'}"));
    Change tombstone = change(json(KEY, null, "__op=d"));
    assertThat(List.of(row.op(), tombstone.op())).containsExactly(Op.UPDATE, Op.TOMBSTONE);
    assertThat(tombstone.stream())
        .isEqualTo(row.stream())
        .matches(SourceStream::deletesByTombstone);
    assertThat(columns(tombstone)).containsExactly("id");
  }

  @Test
  void aTombstoneThatNamesNoRowIsOnlyCounted() {
    assertThat(only(decoder(), json(null, null))).isInstanceOf(ControlEvent.class);
    assertThat(only(decoder("collection.name.format=${source.db}"), json(KEY, null)))
        .isInstanceOf(ControlEvent.class);
  }

  @Test
  void aTombstoneFindsTheTableOfItsRowsInTheTopicsName() {
    String format = "collection.name.format=${source.schema}_${source.table}";
    assertThat(change(json(KEY, "{'id':1,'__table':'t'}"), format).table()).isEqualTo("public_t");
    assertThat(change(json(KEY, null), format).table()).isEqualTo("public_t");
  }

  @Test
  void aRenamedTopicNamesTheTableButNotTheDelivery() {
    SinkRecord record = json(KEY, "{'id':1}", "__debezium.context.runId=run-a");
    Change change =
        change(record.newRecord("all.rows", 0, null, record.key(), null, record.value(), 9L));
    assertThat(change.table()).isEqualTo("all_rows");
    assertThat(change.coordinates()).hasToString("topic shop.public.t, partition 2, offset 40");
    assertThat(change.coordinates().run()).isEqualTo("run-a");
    assertThat(change.source().tsMs()).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'serverName':'s'}   | {'ts_ms':5}                                                          | HEARTBEAT
      {'databaseName':'d'} | {'source':{'pos':4},'ts_ms':5,'ddl':null,'tableChanges':[]}          | SCHEMA_CHANGE
      {'prefix':'p'}       | {'op':'m','ts_ms':5,'source':{'lsn':1},'message':{'prefix':'p'}}     | LOGICAL_MESSAGE
      {'id':'7:9'}         | {'status':'BEGIN','id':'7:9','ts_ms':5,'event_count':null,'data_collections':null} | TRANSACTION_BEGIN
      """)
  void whatChangesNoRowIsANotice(String key, String value, ControlEvent.Subject about) {
    ControlEvent event = (ControlEvent) only(decoder(), json(key, value));
    assertThat(event)
        .extracting(ControlEvent::about, ControlEvent::tsMs)
        .containsExactly(about, 5L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'connector':'postgresql','schema':'s' | 811:44        | 811           | s.t
      'connector':'mysql'                   | 3e11-fa47:23  | 3e11-fa47:23  | d.t
      'connector':'sqlserver','schema':'s'  | 0025:0008:002 | 0025:0008:002 | d.s.t
      """)
  void aMarkIsSpeltAsTheTransactionsEndIs(
      String source, String id, String expectedId, String collection) {
    Change change =
        change(
            json(
                KEY,
                "{'op':'c','after':{'id':1},'source':{'db':'d','table':'t',"
                    + source
                    + "},'transaction':{'id':'"
                    + id
                    + "','total_order':2}}"));
    assertThat(change.transaction()).isEqualTo(new TransactionMetadata(expectedId, collection, 2));
  }

  @Test
  void jsonTextMayHaveAByteOrderMark() {
    String text = "\uFEFF{\"id\":1}\r\n";
    assertThat(change(Records.of(null, text)).after()).isEqualTo(Row.of(1L));
    assertThat(change(Records.of(null, text.getBytes(StandardCharsets.UTF_8))).after())
        .isEqualTo(Row.of(1L));
  }

  @Test
  void aMongoDocumentBecomesARowKeyedByItsId() {
    String id = "{\\'$oid\\':\\'5d505646\\'}";
    String source = "'source':{'collection':'c','ord':1,'ts_ms':1000}}";
    Change create =
        change(
            json(
                "{'id':'" + id + "'}",
                "{'op':'c','after':'{\\'_id\\':"
                    + id
                    + ",\\'n\\':{\\'$numberLong\\':\\'7\\'},\\'at\\':{\\'$date\\':0}}',"
                    + source));
    Change delete = change(json("{'id':'" + id + "'}", "{'op':'d','before':null," + source));
    assertThat(create.after()).isEqualTo(Row.of("5d505646", 7L, Instant.EPOCH));
    assertThat(delete.key()).isEqualTo(create.key());
    assertThat(delete.schema().key()).containsExactly("_id");
  }

  @Test
  void dmsTakesItsKeyFromTheControlRecordAndSplitsAKeyChange() {
    Decoder decoder = decoder("collection.name.format=${source.table}");
    assertThat(
            only(
                decoder,
                dms("create-table", "t", "'control':{'table-def':{'primary-key':['id']}}")))
        .isInstanceOf(ControlEvent.class);
    Change load = (Change) only(decoder, dms("load", "t", "'data':{'id':1,'v':'a'}"));
    assertThat(load)
        .extracting(Change::table, Change::op, Change::key)
        .containsExactly("t", Op.READ, Row.of(1L));
    assertThat(load.hints()).contains(Hint.SPARSE);
    assertThat(load.source()).isEqualTo(new SourceMetadata(null, 1000L, 2500L, "9"));
    assertThat(
            decoder.decodeAll(
                dms("update", "t", "'before-image':{'id':1},'data':{'id':2,'v':'a'}")))
        .map(Change.class::cast)
        .map(
            change ->
                change.op() + " " + change.key() + " " + change.before() + " " + change.after())
        .containsExactly("DELETE [1] null null", "CREATE [2] null [2, a]");
    assertThat(((Change) only(decoder, dms("delete", "t", "'data':{'id':2,'v':null}"))).hints())
        .contains(Hint.BLANK_BEFORE);
    assertThat(((Change) only(decoder, dms("truncate-table", "t", "'control':{}"))).op())
        .isEqualTo(Op.TRUNCATE);
  }

  @Test
  void dmsNeverGuessesAKeyOrMixesTables() {
    assertThatThrownBy(() -> change(dms("insert", "t", "'data':{'id':1}")))
        .hasMessageContaining("primary.key.fields");
    Decoder decoder = decoder("primary.key.fields=t:id,u:code");
    assertThat(
            ((Change) only(decoder, dms("insert", "t", "'data':{'id':1,'code':2}"))).schema().key())
        .containsExactly("id");
    assertThatThrownBy(() -> decoder.decodeAll(dms("insert", "u", "'data':{'code':1}")))
        .hasMessageContaining("${source.table}");
  }

  private static SinkRecord dms(String operation, String table, String body) {
    String value =
        "{"
            + body
            + ",'metadata':{'record-type':'"
            + (body.contains("control") ? "control" : "data")
            + "','operation':'"
            + operation
            + "','schema-name':'s','table-name':'"
            + table
            + "','transaction-id':9,"
            + "'timestamp':'1970-01-01T00:00:02.500000Z','commit-timestamp':'1970-01-01T00:00:01.000000Z'}}";
    return Records.of("s." + table + ".1", value.replace('\'', '"'));
  }
}
