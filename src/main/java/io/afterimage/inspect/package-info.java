/**
 * Answers questions about a database that the connector has written: how fresh it is, whether it is
 * right, and what it held before. Nothing here writes to it, or knows of Kafka.
 */
@NullMarked
package io.afterimage.inspect;

import org.jspecify.annotations.NullMarked;
