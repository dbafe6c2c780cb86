package io.afterimage.bench;

import java.util.ArrayList;
import java.util.List;

/** Durations of one repeated step. The first fifth warms the JVM up and does not count. */
final class Timings {
  interface Timed {
    void run() throws Exception;
  }

  private final List<Double> milliseconds = new ArrayList<>();

  void time(Timed step) throws Exception {
    long start = System.nanoTime();
    step.run();
    milliseconds.add((System.nanoTime() - start) / 1e6);
  }

  int count() {
    return milliseconds.size() - milliseconds.size() / 5;
  }

  double percentileMillis(int percent) {
    List<Double> sorted = milliseconds.stream().skip(milliseconds.size() / 5).sorted().toList();
    return sorted.get((int) Math.ceil(sorted.size() * percent / 100.0) - 1);
  }
}
