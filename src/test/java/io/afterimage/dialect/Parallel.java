package io.afterimage.dialect;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs one piece of work on several threads at once, and passes on the first failure. */
final class Parallel {
  interface Work {
    void run() throws Exception;
  }

  private Parallel() {}

  static void run(int threads, Work work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      Callable<Work> task =
          () -> {
            work.run();
            return work;
          };
      for (Future<Work> done : pool.invokeAll(Collections.nCopies(threads, task))) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
