/**
 * The benchmark behind {@code bin/bench}. It captures workloads with Debezium, and times each
 * contender as it drains them through a real broker and worker. It holds no tests.
 */
package io.afterimage.bench;
