package io.afterimage.sql;

/** What an error of the database means for the batch that met it. */
public enum ErrorKind {
  /** A lost connection, a restart, a deadlock, a lock time-out, a full disk: try again. */
  TRANSIENT,
  /** A unique or foreign key was broken, which another order of the changes may avoid. */
  CONSTRAINT_VIOLATION,
  /** A row holds a value that the table refuses. */
  DATA,
  /** A missing right or table, wrong credentials, and all else that is no row's fault. */
  FATAL
}
