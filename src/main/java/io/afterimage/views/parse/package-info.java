/**
 * Reads a view's SQL into a {@link io.afterimage.views.parse.ParsedView}, and refuses what cannot
 * be kept incrementally. It knows no table.
 */
@NullMarked
package io.afterimage.views.parse;

import org.jspecify.annotations.NullMarked;
