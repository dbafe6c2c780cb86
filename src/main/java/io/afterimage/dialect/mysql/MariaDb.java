package io.afterimage.dialect.mysql;

/** MariaDB, which differs from MySQL here in little but the names of its collations. */
public final class MariaDb extends MySql {
  public MariaDb() {
    super("utf8mb4_nopad_bin", "ascii_nopad_bin");
  }

  @Override
  public String name() {
    return "MariaDB";
  }

  @Override
  public DriverInfo driver() {
    return new DriverInfo(
        "jdbc:mariadb:", "org.mariadb.jdbc.Driver", "org.mariadb.jdbc:mariadb-java-client");
  }
}
