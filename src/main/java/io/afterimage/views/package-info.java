/**
 * Keeps tables equal to a query over the state, from the signed rows of each write and in its
 * transaction. The database evaluates and compares every value, so a view means what its SQL means
 * there. This package stores the definitions, decides when a view is built or retired, and checks
 * it.
 */
@NullMarked
package io.afterimage.views;

import org.jspecify.annotations.NullMarked;
