package io.afterimage.dialect;

import io.afterimage.sql.SqlCallable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Wrapper;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts the calls into one connection's driver, so that another thread can see one hang.
 *
 * <p>It counts through proxies, which would be too slow for every single value. Binding a value or
 * taking one from the current row never waits for the network, so code that moves rows does that on
 * the driver's own object, which {@link Wrapper#unwrap} gives.
 */
final class DriverCalls {
  static final long NONE = 0;

  private final AtomicLong begun = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();
  private volatile @Nullable String failure;

  /** The number of the call that is under way, or {@link #NONE}. */
  long outstanding() {
    long done = ended.get();
    long last = begun.get();
    return last == done ? NONE : last;
  }

  /** From now on, a call that fails does so as a lost connection with this message. */
  void failWith(String message) {
    failure = message;
  }

  <T> T count(SqlCallable<T> call) throws SQLException {
    begun.incrementAndGet();
    try {
      return call.call();
    } catch (SQLException e) {
      throw explained(e);
    } finally {
      ended.incrementAndGet();
    }
  }

  /** The object with its calls counted, as are those of the statements and results it gives. */
  <T> T counted(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            DriverCalls.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> invoke(target, method, arguments)));
  }

  private @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    begun.incrementAndGet();
    try {
      Object result = method.invoke(target, arguments);
      Class<?> type = method.getReturnType();
      return type.isInterface() && result instanceof Wrapper ? counted(type, result) : result;
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof SQLException cause
          ? explained(cause)
          : Objects.requireNonNull(e.getCause());
    } finally {
      ended.incrementAndGet();
    }
  }

  private SQLException explained(SQLException error) {
    return failure == null ? error : new SQLTransientConnectionException(failure, "08006");
  }
}
