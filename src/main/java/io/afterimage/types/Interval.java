package io.afterimage.types;

/** A calendar interval. Months and days stay apart from the time, since their length varies. */
public record Interval(int months, int days, long micros) {}
