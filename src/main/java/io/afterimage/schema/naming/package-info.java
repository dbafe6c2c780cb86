/**
 * Gives tables, views and columns names that the database accepts and that collide with no others.
 */
@NullMarked
package io.afterimage.schema.naming;

import org.jspecify.annotations.NullMarked;
