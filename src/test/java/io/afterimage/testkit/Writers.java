package io.afterimage.testkit;

/** Users with just the rights that the manual gives the connector. */
public final class Writers {
  private Writers() {}

  /** Creates one, who owns these tables, and gives the URL that logs it in. */
  public static String urlOfNew(TestDatabase db, String... tables) {
    String user = db.name() + "_owner";
    if (db.engine() == Engine.POSTGRESQL) {
      db.execute(
          "CREATE USER %s PASSWORD '%s'".formatted(user, DatabaseServer.PASSWORD),
          "GRANT USAGE, CREATE ON SCHEMA public TO " + user);
      for (String table : tables) {
        db.execute("ALTER TABLE %s OWNER TO %s".formatted(table, user));
      }
    } else {
      db.execute(
          "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, DatabaseServer.PASSWORD),
          "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, DROP, CREATE VIEW, CREATE TEMPORARY TABLES ON %s.* TO %s"
              .formatted(db.name(), user));
    }
    return db.url().replace("user=" + DatabaseServer.USER, "user=" + user);
  }
}
