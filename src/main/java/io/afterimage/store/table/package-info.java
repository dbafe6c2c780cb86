/**
 * What is known of one locked table while a batch writes it: its source streams, truncate points,
 * snapshots and suspect marks.
 */
@NullMarked
package io.afterimage.store.table;

import org.jspecify.annotations.NullMarked;
