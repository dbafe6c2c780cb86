/**
 * Tracks which records are not yet written, and so which offsets may be committed and what must be
 * read again.
 */
@NullMarked
package io.afterimage.connect.offsets;

import org.jspecify.annotations.NullMarked;
