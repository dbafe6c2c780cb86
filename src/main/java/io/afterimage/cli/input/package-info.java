/**
 * Opens what a command is pointed at: text files however they were saved, a connector's
 * configuration, and a database that the connector has written to. Each failure becomes one line
 * that says what to do.
 */
@NullMarked
package io.afterimage.cli.input;

import org.jspecify.annotations.NullMarked;
