package io.afterimage.change;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The source committed a transaction.
 *
 * @param commit the commit's position in PostgreSQL or Informix; null for other sources
 * @param counts how many changes it made in each collection
 */
public record TransactionEnd(
    String id,
    @Nullable Long commit,
    @Nullable Long tsMs,
    Map<String, Long> counts,
    KafkaCoordinates coordinates)
    implements Event {}
