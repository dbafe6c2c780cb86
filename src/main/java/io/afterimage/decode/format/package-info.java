/**
 * The formats in which records arrive, one class each. A format recognises its records, takes them
 * apart into a {@code RawChange}, and states what the later steps may assume about them.
 */
@NullMarked
package io.afterimage.decode.format;

import org.jspecify.annotations.NullMarked;
