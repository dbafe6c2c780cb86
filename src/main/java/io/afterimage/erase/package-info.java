/**
 * Removes a row or a column from the state, the changelog, the views and the bookkeeping, under the
 * table's lock. The package {@code store.erasure} keeps it from coming back.
 */
@NullMarked
package io.afterimage.erase;

import org.jspecify.annotations.NullMarked;
