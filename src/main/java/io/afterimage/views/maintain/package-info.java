/**
 * Creates the tables of one view's stages and applies each write to them as signed rows: -1 for a
 * row that goes and +1 for one that comes. What differs between databases comes from their {@link
 * io.afterimage.sql.syntax.ViewDialect}.
 */
@NullMarked
package io.afterimage.views.maintain;

import org.jspecify.annotations.NullMarked;
