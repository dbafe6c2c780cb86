/**
 * Holds the changes of source transactions in the database until each is complete, for
 * transactions.atomic.
 */
@NullMarked
package io.afterimage.store.staging;

import org.jspecify.annotations.NullMarked;
