/**
 * Decides which fields of a record make its key and its columns, and reads them into typed rows.
 * Whatever depends only on a schema is worked out once and cached.
 */
@NullMarked
package io.afterimage.decode.row;

import org.jspecify.annotations.NullMarked;
