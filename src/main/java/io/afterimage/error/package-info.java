/**
 * The two failures that every layer can raise: a bad record, and a stop that needs a person. Every
 * package may use it, and it uses none.
 */
@NullMarked
package io.afterimage.error;

import org.jspecify.annotations.NullMarked;
