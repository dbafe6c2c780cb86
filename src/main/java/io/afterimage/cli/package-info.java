/**
 * The command line: one class for each command, with its options and its help. It may use every
 * other package, and is not part of the plugin.
 */
@NullMarked
package io.afterimage.cli;

import org.jspecify.annotations.NullMarked;
