/**
 * Reads a view's SELECT, refuses what cannot be kept incrementally, and resolves its names against
 * the state tables. The result is a {@link io.afterimage.views.parse.Query} with its stored
 * signature. Nothing here runs a statement.
 */
@NullMarked
package io.afterimage.views.parse;

import org.jspecify.annotations.NullMarked;
