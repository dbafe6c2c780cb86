/**
 * Reads a connector configuration, ours or one written for another JDBC sink, into the options of
 * the other packages. It opens no connection, and lets no password into a message.
 */
@NullMarked
package io.afterimage.config;

import org.jspecify.annotations.NullMarked;
