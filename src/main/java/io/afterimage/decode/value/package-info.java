/**
 * Reads single values, in Connect's form or in JSON's, as the types of {@code io.afterimage.types}.
 * The tables of Connect's and Debezium's logical types are here, and so are the limits on a record.
 */
@NullMarked
package io.afterimage.decode.value;

import org.jspecify.annotations.NullMarked;
