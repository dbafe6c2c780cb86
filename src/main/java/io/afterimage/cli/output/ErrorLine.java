package io.afterimage.cli.output;

import io.afterimage.dialect.Secrets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Describes a failure in one line with no password in it. */
public final class ErrorLine {
  private ErrorLine() {}

  public static String of(Throwable failure) {
    return Secrets.redact(message(failure).strip().replaceAll("\\s*\\R\\s*", " "));
  }

  private static String message(Throwable failure) {
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file";
    }
    if (failure instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    String message = failure.getMessage();
    Throwable cause = failure.getCause();
    if (cause != null && (message == null || message.equals(cause.toString()))) {
      return message(cause);
    }
    return message == null ? failure.getClass().getSimpleName() + "; run with --debug" : message;
  }
}
