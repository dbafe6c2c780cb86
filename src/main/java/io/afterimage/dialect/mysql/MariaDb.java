package io.afterimage.dialect.mysql;

/** MariaDB, which differs from MySQL here in little but the names of its collations. */
public final class MariaDb extends MySql {
  private static final DriverInfo DRIVER =
      new DriverInfo(
          "jdbc:mariadb:", "org.mariadb.jdbc.Driver", "org.mariadb.jdbc:mariadb-java-client");

  public MariaDb() {
    super("MariaDB", DRIVER, new MySqlTypes("utf8mb4_nopad_bin", "ascii_nopad_bin"));
  }
}
