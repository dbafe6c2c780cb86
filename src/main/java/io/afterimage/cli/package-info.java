/**
 * The command line: one class for each command, and the readers of the files that people hand to
 * it. It may use every other package and Connect's runtime, and nothing depends on it.
 */
@NullMarked
package io.afterimage.cli;

import org.jspecify.annotations.NullMarked;
