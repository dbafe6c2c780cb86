/**
 * The events that the sink works with, whatever format they arrived in, and the positions that
 * order them. This package and those below it are the pure core, which knows neither Kafka nor SQL.
 */
@NullMarked
package io.afterimage.change;

import org.jspecify.annotations.NullMarked;
