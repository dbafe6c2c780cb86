package io.afterimage.text;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** SLF4J's logger, with every argument made {@link Printable}. */
public final class Log {
  private final Logger logger;

  private Log(Logger logger) {
    this.logger = logger;
  }

  public static Log of(Class<?> owner) {
    return new Log(LoggerFactory.getLogger(owner));
  }

  public void warn(String format, @Nullable Object... arguments) {
    logger.warn(Printable.line(format), printable(arguments));
  }

  public void info(String format, @Nullable Object... arguments) {
    logger.info(Printable.line(format), printable(arguments));
  }

  public void debug(String format, @Nullable Object... arguments) {
    logger.debug(Printable.line(format), printable(arguments));
  }

  private static Object[] printable(@Nullable Object[] arguments) {
    return Arrays.stream(arguments).map(each -> Printable.message(String.valueOf(each))).toArray();
  }
}
