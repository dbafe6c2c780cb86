package io.afterimage.dialect;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.error.OperatorException;
import org.junit.jupiter.api.Test;

class SessionsTest {
  @Test
  void anUnknownUrlIsAnsweredWithThoseOfAllDatabases() {
    assertThatThrownBy(() -> Sessions.check("jdbc:other:shop"))
        .isInstanceOf(OperatorException.class)
        .hasMessageEndingWith(
            "one of jdbc:postgresql: jdbc:mariadb: jdbc:mysql: jdbc:duckdb: jdbc:sqlite:");
  }

  @Test
  void aMissingDriverIsNamedWithTheJarToInstall() {
    ClassLoader withoutDrivers = ClassLoader.getPlatformClassLoader();

    assertThatThrownBy(() -> Sessions.installed("jdbc:duckdb:shop.db", withoutDrivers))
        .isInstanceOf(OperatorException.class)
        .hasMessageStartingWith(
            "The driver for DuckDB is not installed. Put the jar of org.duckdb:duckdb_jdbc");
  }
}
