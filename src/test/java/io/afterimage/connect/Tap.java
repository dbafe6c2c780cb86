package io.afterimage.connect;

import io.afterimage.dialect.Sessions;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlCallable;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.testkit.SessionOpener;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.stream.Stream;

/** Stands between a pipeline and its real session, to fail or falsify chosen calls. */
@FunctionalInterface
interface Tap {
  /** The real call. */
  @FunctionalInterface
  interface RealCall {
    Object proceed() throws Exception;
  }

  /** May change the arguments, and need not proceed. */
  Object around(String method, Object[] arguments, RealCall call) throws Exception;

  /** Whether the method sends something to the database. */
  static boolean isStep(String method) {
    return !Set.of(
            "dialect", "connection", "selectList", "marker", "asStored", "ddl", "close", "rollback")
        .contains(method);
  }

  /** Such a method runs on the tapped session, so that its begin and its commit are steps. */
  private static boolean isTransactionFrame(Method method) {
    return method.isDefault()
        && Stream.of(method.getParameterTypes())
            .anyMatch(Set.of(SqlCallable.class, SqlRunnable.class)::contains);
  }

  default SessionOpener opener() {
    return options -> {
      Session real = Sessions.open(options);
      return (Session)
          Proxy.newProxyInstance(
              Tap.class.getClassLoader(),
              new Class<?>[] {Session.class},
              (proxy, method, arguments) ->
                  isTransactionFrame(method)
                      ? InvocationHandler.invokeDefault(proxy, method, arguments)
                      : around(
                          method.getName(),
                          arguments,
                          () -> {
                            try {
                              return method.invoke(real, arguments);
                            } catch (InvocationTargetException e) {
                              throw e.getCause() instanceof Exception cause ? cause : e;
                            }
                          }));
    };
  }
}
