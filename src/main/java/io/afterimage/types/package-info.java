/**
 * The one type system: column types, their values and rows, conversions between them, their text
 * forms and their equality. It knows neither Kafka nor any database.
 */
@NullMarked
package io.afterimage.types;

import org.jspecify.annotations.NullMarked;
