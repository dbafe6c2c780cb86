/**
 * The SQL of the {@code _history} and {@code _deltas} views over a changelog. It builds text from a
 * layout, and runs nothing.
 */
@NullMarked
package io.afterimage.schema.history;

import org.jspecify.annotations.NullMarked;
