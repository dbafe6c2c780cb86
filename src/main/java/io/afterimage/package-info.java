/**
 * The classes that Kafka Connect loads by name: the connector, its task and the converter. Users'
 * configurations hold these names, so they never change. The work is done in the packages below.
 */
@NullMarked
package io.afterimage;

import org.jspecify.annotations.NullMarked;
