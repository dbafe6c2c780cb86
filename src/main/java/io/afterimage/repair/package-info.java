/**
 * Changes tables outside the stream, beside running tasks: rebuilds a state from its changelog, and
 * prunes old history.
 */
@NullMarked
package io.afterimage.repair;

import org.jspecify.annotations.NullMarked;
