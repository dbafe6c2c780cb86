package io.afterimage.config;

/**
 * The ways in which decoding depends on the sink that a configuration was written for. A
 * configuration taken over from the JDBC sink of Debezium or Confluent must go on filling that
 * sink's tables with the same columns and values.
 *
 * @param parsesIsoTimes whether Debezium's ISO date and time strings become dates and times
 * @param parsesEncodedValues whether decimals and bytes that arrive as text get their source type
 * @param readsMySqlTimeAsInterval whether MySQL's {@code TIME}, which may exceed a day, is an
 *     interval from the first record on
 * @param ignoresComputedDefaults whether Debezium's substitute for a computed default, such as
 *     1970-01-01 for {@code now()}, is kept out of the rows that are older than the column
 * @param dropsFlatMetadata whether the {@code __} fields of a flat row are left out of the table
 * @param softDeletes whether a flat row marked {@code __deleted} stays in the state as it is
 * @param rejectsUnidentifiedDeletes whether a delete with no key and no before-image is an error
 * @param interpretsPrimitiveKeys whether a record key that is no struct may be read as JSON or as a
 *     number, and yields to the row's field of the same name; otherwise it is stored as it is
 * @param fallsBackToRecordKey whether a table that lacks the configured key fields uses the fields
 *     of its record key
 * @param keepsRecordKeyOrder whether key columns follow the record's order, not the setting's
 * @param renamesKafkaKey whether the key fields name the topic, partition and offset columns
 */
public record Compatibility(
    boolean parsesIsoTimes,
    boolean parsesEncodedValues,
    boolean readsMySqlTimeAsInterval,
    boolean ignoresComputedDefaults,
    boolean dropsFlatMetadata,
    boolean softDeletes,
    boolean rejectsUnidentifiedDeletes,
    boolean interpretsPrimitiveKeys,
    boolean fallsBackToRecordKey,
    boolean keepsRecordKeyOrder,
    boolean renamesKafkaKey) {

  static Compatibility with(PreviousSink sink, boolean deletesEnabled) {
    boolean own = sink == PreviousSink.NONE;
    return new Compatibility(
        /* parsesIsoTimes= */ own,
        /* parsesEncodedValues= */ own,
        /* readsMySqlTimeAsInterval= */ own,
        /* ignoresComputedDefaults= */ own,
        /* dropsFlatMetadata= */ own,
        /* softDeletes= */ !own && !deletesEnabled,
        /* rejectsUnidentifiedDeletes= */ own,
        /* interpretsPrimitiveKeys= */ own,
        /* fallsBackToRecordKey= */ own,
        /* keepsRecordKeyOrder= */ sink == PreviousSink.DEBEZIUM,
        /* renamesKafkaKey= */ sink == PreviousSink.CONFLUENT);
  }
}
