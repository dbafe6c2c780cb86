/**
 * Speaks to each database in its own way: connections, names, types, bulk statements and errors. It
 * depends only on {@code change}, and all that it knows of what tables mean is the names of the
 * indexes that the connector adds to them.
 */
@NullMarked
package io.afterimage.sql;

import org.jspecify.annotations.NullMarked;
