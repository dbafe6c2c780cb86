/**
 * The one parser of Connect's JSON, for {@code FastJsonConverter} and for records that reach the
 * decoder as text. Each schema is compiled once into readers that stream a payload straight into
 * Connect data. The package knows only connect-api and Jackson.
 */
@NullMarked
package io.afterimage.json;

import org.jspecify.annotations.NullMarked;
