/**
 * Reads how fresh and how healthy a database is from the bookkeeping tables, with no call to Kafka
 * or Connect. It only reads.
 */
@NullMarked
package io.afterimage.status;

import org.jspecify.annotations.NullMarked;
