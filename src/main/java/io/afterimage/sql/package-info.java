/**
 * Speaks to each database in its own way: connections, names, types, bulk statements and errors. It
 * depends only on {@code change}, and knows nothing of what the tables mean.
 */
@NullMarked
package io.afterimage.sql;

import org.jspecify.annotations.NullMarked;
