/** Everything about SQLite. */
@NullMarked
package io.afterimage.dialect.sqlite;

import org.jspecify.annotations.NullMarked;
