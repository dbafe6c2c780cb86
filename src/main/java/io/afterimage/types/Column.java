package io.afterimage.types;

import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param defaultValue what rows older than the column hold in it; never a stand-in for NULL
 */
public record Column(String name, Type type, boolean optional, @Nullable Object defaultValue) {}
