/** Turns what a task does into metrics and warnings. */
@NullMarked
package io.afterimage.connect.monitor;

import org.jspecify.annotations.NullMarked;
