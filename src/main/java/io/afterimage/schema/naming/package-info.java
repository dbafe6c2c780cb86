/**
 * Gives tables, views and columns names that the database accepts and that collide with no others.
 * A name is given once and then kept in the catalog.
 */
@NullMarked
package io.afterimage.schema.naming;

import org.jspecify.annotations.NullMarked;
