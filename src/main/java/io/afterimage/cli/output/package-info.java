/**
 * What commands print: tables and progress for people, JSON for scripts, and failures as one line
 * with no password. The JSON is a public interface, so its fields are only ever added.
 */
@NullMarked
package io.afterimage.cli.output;

import org.jspecify.annotations.NullMarked;
