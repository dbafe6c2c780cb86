/**
 * What the commands ask of a database that the connector has written: how fresh it is, whether it
 * is right and how it was. It works from the tables alone and knows nothing of Kafka.
 */
@NullMarked
package io.afterimage.inspect;

import org.jspecify.annotations.NullMarked;
