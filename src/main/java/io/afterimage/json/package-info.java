/**
 * The insides of {@code FastJsonConverter}. Each schema is compiled once into readers that stream a
 * payload straight into Connect data. The package knows only connect-api and Jackson.
 */
@NullMarked
package io.afterimage.json;

import org.jspecify.annotations.NullMarked;
