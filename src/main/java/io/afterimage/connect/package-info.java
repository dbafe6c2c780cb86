/**
 * Carries records from Kafka Connect to the store: batching, back-pressure, retries, dead letters
 * and offsets. Only the task and the command line stand on it.
 */
@NullMarked
package io.afterimage.connect;

import org.jspecify.annotations.NullMarked;
