/**
 * Which tables and columns stand for a source table, how the catalog stores that, and how a change
 * is projected onto them.
 */
@NullMarked
package io.afterimage.schema.layout;

import org.jspecify.annotations.NullMarked;
