/**
 * Tells a duplicate record from a second, identical change in a table with no key. It is pure, and
 * is given the entries that look like the change.
 */
@NullMarked
package io.afterimage.change.keyless;

import org.jspecify.annotations.NullMarked;
