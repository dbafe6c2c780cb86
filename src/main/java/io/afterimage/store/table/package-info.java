/**
 * Locks a table, whole or by lanes, and holds what is known of it while a batch writes it: its
 * source streams, row schemas, truncate points, snapshots and suspect marks.
 */
@NullMarked
package io.afterimage.store.table;

import org.jspecify.annotations.NullMarked;
