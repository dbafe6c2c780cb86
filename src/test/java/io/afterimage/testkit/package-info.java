/**
 * Real parts for tests: databases, brokers, workers and the corpus of captured events. Servers come
 * from containers where Docker exists and from local binaries otherwise, and listen on loopback.
 */
@NullMarked
package io.afterimage.testkit;

import org.jspecify.annotations.NullMarked;
