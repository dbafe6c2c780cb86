/**
 * Does a Connect worker's job without Kafka. It reads files of recorded events, converts and
 * transforms them as the configuration says, and feeds them to the real sink task.
 */
@NullMarked
package io.afterimage.cli.replay;

import org.jspecify.annotations.NullMarked;
