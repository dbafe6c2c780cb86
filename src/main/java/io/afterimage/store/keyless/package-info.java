/** Writes a batch to a table that has no key, whose state is a multiset of rows. */
@NullMarked
package io.afterimage.store.keyless;

import org.jspecify.annotations.NullMarked;
