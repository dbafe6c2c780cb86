/**
 * Makes text safe for a terminal or a log, since names come from the source and may hold anything.
 * Every package may use it, and it uses none.
 */
@NullMarked
package io.afterimage.text;

import org.jspecify.annotations.NullMarked;
