/**
 * Carries one column's values to and from a JDBC driver, and refuses those that the column would
 * change. Each database describes its own types in a {@link io.afterimage.sql.codec.TypeTable}.
 * Only {@code dialect} uses this package.
 */
@NullMarked
package io.afterimage.sql.codec;

import org.jspecify.annotations.NullMarked;
