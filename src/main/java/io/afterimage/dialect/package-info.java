/**
 * The JDBC code that all databases share. Each folder below this one is one database, which extends
 * {@link io.afterimage.dialect.Database} and is found by {@link java.util.ServiceLoader}. No code
 * outside that folder knows which database it is.
 */
@NullMarked
package io.afterimage.dialect;

import org.jspecify.annotations.NullMarked;
