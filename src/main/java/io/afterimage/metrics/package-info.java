/**
 * Says how fresh the tables are: what a lag and a silent source mean, and a task's figures as JMX
 * beans. It reads the store's batch results and touches neither Kafka nor the database.
 */
@NullMarked
package io.afterimage.metrics;

import org.jspecify.annotations.NullMarked;
