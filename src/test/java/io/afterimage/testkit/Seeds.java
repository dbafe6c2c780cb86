package io.afterimage.testkit;

import java.util.concurrent.ThreadLocalRandom;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * The seeds of the random tests. Each test has a fixed one, so that a build gives the same result
 * every time. {@code -Dafterimage.seed=random} tries new cases instead, and a failure then names
 * the {@code -Dafterimage.seed=123} that repeats it.
 *
 * <p>{@code ServiceLoader} applies this to every jqwik property. A JUnit test asks for {@link #or},
 * and has {@code @ExtendWith(Seeds.class)}.
 */
public final class Seeds implements AroundPropertyHook, TestExecutionExceptionHandler {
  private static final Integer GIVEN = given(System.getProperty("afterimage.seed"));

  private static Integer given(String seed) {
    if (seed == null) {
      return null;
    }
    return seed.equals("random")
        ? ThreadLocalRandom.current().nextInt(1_000_000)
        : Integer.parseInt(seed);
  }

  /** The seed of this run, or else the test's own. */
  public static int or(int fixed) {
    return GIVEN == null ? fixed : GIVEN;
  }

  /** How many histories to run. {@code -Dafterimage.seeds=500} makes a longer search. */
  public static int count(int usual) {
    return Integer.getInteger("afterimage.seeds", usual);
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    if (GIVEN != null) {
      context.attributes().setSeed(GIVEN.toString());
    }
    PropertyExecutionResult result = property.execute();
    return result.status() == PropertyExecutionResult.Status.FAILED
        ? result.mapToFailed(withSeed(result.throwable().orElseThrow()))
        : result;
  }

  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    throw withSeed(failure);
  }

  private static Throwable withSeed(Throwable failure) {
    return GIVEN == null || failure instanceof TestAbortedException
        ? failure
        : new AssertionError("With -Dafterimage.seed=" + GIVEN + ": " + failure, failure);
  }
}
