package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparedPageTest {
  private static final String EVENTS =
      """
      {"op":"c","source":{"lsn":1},"after":{"customer_id":1,"email":"truncated"}}
      {"op":"t","source":{"lsn":2}}
      {"op":"u","source":{"lsn":10},"after":{"customer_id":2,"email":"new"}}
      {"op":"c","source":{"lsn":9},"after":{"customer_id":2,"email":"late"}}
      {"op":"c","source":{"lsn":11},"after":{"customer_id":3,"email":"deleted"}}
      {"op":"d","source":{"lsn":12},"before":{"customer_id":3}}
      """;

  @Test
  void theExportsHoldTheHistoryAndEachKeysLastChange(@TempDir Path folder) {
    try (TestDatabase db = Engine.DUCKDB.create()) {
      String replay = "replay - --set=topics=customers --set=primary.key.fields=customer_id";
      Cli.on(db.url(), replay, EVENTS).success();

      db.execute(
          Page.of("compared").statements().stream()
              .map(sql -> sql.replace("TO '", "TO '" + folder + "/"))
              .toArray(String[]::new));

      assertThat(db.lines("SELECT lsn FROM '" + folder + "/customers_changelog.parquet'"))
          .containsExactly("1", "9", "10", "11", "12", "2");
      assertThat(db.lines("SELECT * EXCLUDE (position) FROM '" + folder + "/hudi.parquet'"))
          .containsExactlyInAnyOrder("1|null|true", "2|new|false", "3|null|true");
      assertThat(db.lines("SELECT * FROM '" + folder + "/00000000000000000001.parquet'"))
          .containsExactlyInAnyOrder("1|null|2", "2|new|4", "3|null|2");
    }
  }
}
