/** Everything about DuckDB. */
@NullMarked
package io.afterimage.dialect.duckdb;

import org.jspecify.annotations.NullMarked;
