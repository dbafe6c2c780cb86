/**
 * Carries records from Kafka Connect to the store: batching, back-pressure, retries, dead letters
 * and offsets. Start at {@link io.afterimage.connect.Pipeline}. Only the task and the command line
 * use the package.
 */
@NullMarked
package io.afterimage.connect;

import org.jspecify.annotations.NullMarked;
