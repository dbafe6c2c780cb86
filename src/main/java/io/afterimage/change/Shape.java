package io.afterimage.change;

import java.util.List;

/**
 * The columns that an event carries. Events of one schema share one instance, so callers may cache
 * by identity.
 *
 * @param key the names of the key's columns, all among {@code columns}; empty if there is no key
 * @param inferred whether the types were guessed from values, for want of a schema
 */
public record Shape(List<Column> columns, List<String> key, boolean inferred) {}
