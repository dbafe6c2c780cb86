package io.afterimage.connect.errors;

import org.jspecify.annotations.Nullable;

/** The database will not take a batch because of what is in it. Nothing of it was written. */
public final class BatchRejectedException extends Exception {
  private static final long serialVersionUID = 1L;

  /** Whether it broke a unique or foreign key, which other changes may yet put right. */
  final boolean mayPass;

  public BatchRejectedException(@Nullable String cause, boolean mayPass) {
    super(cause, null, false, false);
    this.mayPass = mayPass;
  }
}
