/** Tells a repeated record from a second, identical change in a table with no key. It is pure. */
@NullMarked
package io.afterimage.change.keyless;

import org.jspecify.annotations.NullMarked;
