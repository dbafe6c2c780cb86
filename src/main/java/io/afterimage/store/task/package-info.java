/**
 * What a task stores about itself: its partitions' checkpoints, its sources' heartbeats and its
 * health.
 */
@NullMarked
package io.afterimage.store.task;

import org.jspecify.annotations.NullMarked;
