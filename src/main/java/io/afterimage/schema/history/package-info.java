/** The SQL of the _history and _deltas views over a changelog. */
@NullMarked
package io.afterimage.schema.history;

import org.jspecify.annotations.NullMarked;
