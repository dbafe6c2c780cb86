/**
 * A real Kafka broker and Connect worker inside this process, and the story that the {@code demo}
 * command tells on them. It may use Kafka's internals, and is not part of the plugin.
 */
@NullMarked
package io.afterimage.demo;

import org.jspecify.annotations.NullMarked;
