/**
 * What the tests share. {@code TestEvent} builds a record in a line, and {@code TestSink} takes it
 * to a database through a task or a replay. The databases, brokers and workers are real: they come
 * from containers where Docker exists and from local binaries otherwise, and listen on loopback.
 */
@NullMarked
package io.afterimage.testkit;

import org.jspecify.annotations.NullMarked;
