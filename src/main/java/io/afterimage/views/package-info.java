/**
 * Keeps tables equal to a query over the state, from the signed rows of each write and in its
 * transaction. The database evaluates and compares every value, so a view means what its SQL means
 * there. It stands on {@code store}, {@code schema}, {@code sql} and {@code change}.
 */
@NullMarked
package io.afterimage.views;

import org.jspecify.annotations.NullMarked;
