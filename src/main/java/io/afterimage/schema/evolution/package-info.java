/**
 * Works out what a table must become to hold new row schemas, and runs the DDL that takes it there.
 */
@NullMarked
package io.afterimage.schema.evolution;

import org.jspecify.annotations.NullMarked;
