/** Reads and writes the entries of one table's changelog, within a budget of memory. */
@NullMarked
package io.afterimage.store.changelog;

import org.jspecify.annotations.NullMarked;
