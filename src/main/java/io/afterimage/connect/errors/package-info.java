/**
 * What happens to a batch that the database rejects: it is bisected, and the records to blame are
 * retried, parked or sent to the dead letter queue.
 */
@NullMarked
package io.afterimage.connect.errors;

import org.jspecify.annotations.NullMarked;
