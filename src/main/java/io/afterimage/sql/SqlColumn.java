package io.afterimage.sql;

import io.afterimage.types.Type;

/**
 * A column of the destination.
 *
 * @param name exactly as the database stores it
 * @param type the type of the values that are written and read
 * @param sqlType the column's real type, as DDL writes it
 */
public record SqlColumn(String name, Type type, String sqlType) {}
