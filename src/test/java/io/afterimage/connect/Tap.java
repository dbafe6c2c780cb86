package io.afterimage.connect;

import io.afterimage.dialect.Sessions;
import io.afterimage.sql.Session;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;

/** Stands between a pipeline and its real session, to fail or falsify chosen calls. */
@FunctionalInterface
interface Tap {
  /** The real call. */
  @FunctionalInterface
  interface Call {
    Object proceed() throws Exception;
  }

  /** May change the arguments, and need not proceed. */
  Object around(String method, Object[] arguments, Call call) throws Exception;

  /** Whether the method sends something to the database. */
  static boolean isStep(String method) {
    return !Set.of(
            "dialect", "connection", "selectList", "marker", "asStored", "ddl", "close", "rollback")
        .contains(method);
  }

  default RetryingWriter.Opener opener() {
    return options -> {
      Session real = Sessions.open(options);
      return (Session)
          Proxy.newProxyInstance(
              Tap.class.getClassLoader(),
              new Class<?>[] {Session.class},
              (proxy, method, arguments) ->
                  around(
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
