/**
 * What is remembered of each source table: its definition, the rule by which that widens, and the
 * catalog's tables that store it. It knows nothing of how the real tables stand, and runs no DDL.
 */
@NullMarked
package io.afterimage.schema.definition;

import org.jspecify.annotations.NullMarked;
