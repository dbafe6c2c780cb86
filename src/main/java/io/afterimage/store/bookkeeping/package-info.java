/**
 * Declares the store's own tables, and holds the options and small records that all of the store
 * shares.
 */
@NullMarked
package io.afterimage.store.bookkeeping;

import org.jspecify.annotations.NullMarked;
