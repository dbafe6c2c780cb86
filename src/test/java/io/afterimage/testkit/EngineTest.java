package io.afterimage.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EngineTest {
  @ParameterizedTest
  @EnumSource(Engine.class)
  void databasesDoNotSeeEachOthersTables(Engine engine) {
    try (TestDatabase first = engine.create();
        TestDatabase second = engine.create()) {
      first.execute("CREATE TABLE t (word VARCHAR(9))", "INSERT INTO t VALUES ('🦉')");
      second.execute("CREATE TABLE t (word VARCHAR(9))");

      assertThat(first.lines("SELECT word FROM t")).containsExactly("🦉");
      assertThat(second.lines("SELECT word FROM t")).isEmpty();
    }
  }
}
