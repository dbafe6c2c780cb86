/**
 * The SQL that databases write differently, as interfaces that each database implements in its own
 * folder. They turn text into text and run nothing.
 */
@NullMarked
package io.afterimage.sql.syntax;

import org.jspecify.annotations.NullMarked;
