/**
 * The JDBC code that all databases share, and the contract that each implements in a folder of its
 * own below this one.
 */
@NullMarked
package io.afterimage.dialect;

import org.jspecify.annotations.NullMarked;
