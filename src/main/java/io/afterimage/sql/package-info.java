/**
 * What the rest of the product may ask of a database: a session that moves rows in bulk and owns
 * its transactions, a dialect, and DDL. The implementations are in {@code dialect}. All that this
 * package knows of what tables mean is the names of the indexes that the connector adds to them.
 */
@NullMarked
package io.afterimage.sql;

import org.jspecify.annotations.NullMarked;
