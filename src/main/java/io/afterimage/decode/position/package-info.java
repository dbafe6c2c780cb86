/**
 * The ways in which sources number their changes, one class each. A class reads the position from
 * an event's source block, and states what the position promises about the order of changes.
 */
@NullMarked
package io.afterimage.decode.position;

import org.jspecify.annotations.NullMarked;
