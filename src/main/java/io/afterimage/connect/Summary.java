package io.afterimage.connect;

import java.util.List;

/**
 * What a task has done with its records so far.
 *
 * @param applied changes that were new, late ones among them
 * @param passedOver tombstones behind deletes, heartbeats and other records that change no row
 * @param waiting one line for each transaction that is still staged, saying what it waits for
 */
public record Summary(
    long applied,
    long repeats,
    long late,
    long passedOver,
    long deadLetters,
    List<String> waiting) {}
