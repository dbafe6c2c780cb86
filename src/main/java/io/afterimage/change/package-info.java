/**
 * The pure core: change events, their order, and the reduction of a key's history to its row. It
 * knows neither Kafka nor SQL, and depends on no other package.
 */
@NullMarked
package io.afterimage.change;

import org.jspecify.annotations.NullMarked;
