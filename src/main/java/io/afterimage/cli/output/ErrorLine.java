package io.afterimage.cli.output;

import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Pattern;

/** Describes a failure in one line with no password in it. */
public final class ErrorLine {
  private static final Pattern PASSWORD_SETTING =
      Pattern.compile("(?i)((?:password|pwd)=)[^&;\\s']+");
  private static final Pattern PASSWORD_IN_URL = Pattern.compile("(//[^/:@\\s]*:)[^\\s/]*@");

  private ErrorLine() {}

  public static String of(Throwable failure) {
    String line = message(failure).strip().replaceAll("\\s*\\R\\s*", " ");
    line = PASSWORD_SETTING.matcher(line).replaceAll("$1***");
    return PASSWORD_IN_URL.matcher(line).replaceAll("$1***@");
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
