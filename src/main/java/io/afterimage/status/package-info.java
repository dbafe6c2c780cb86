/** Reads how fresh and how healthy a database is. It only reads. */
@NullMarked
package io.afterimage.status;

import org.jspecify.annotations.NullMarked;
