/**
 * What is stored of a table's history: changelog entries, truncate points, snapshots and suspect
 * marks. These are plain values.
 */
@NullMarked
package io.afterimage.change.entry;

import org.jspecify.annotations.NullMarked;
