package io.afterimage;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.util.StableName;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the words in users' databases and scripts. An enum may gain values, move or be renamed. */
class SpellingTest {
  private static final List<List<String>> ENUMS =
      new ClassFileImporter()
              .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
              .importPackages("io.afterimage")
              .stream()
              .filter(type -> type.isAssignableTo(StableName.class))
              .map(JavaClass::reflect)
              .filter(Class::isEnum)
              .map(
                  type ->
                      Arrays.stream(type.getEnumConstants())
                          .map(c -> ((StableName) c).spelling())
                          .toList())
              .toList();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "KEY_CHANGE BLANK_BEFORE SNAPSHOT_END INCREMENTAL SPARSE",
        "READ TRUNCATE DELETE CREATE UPDATE TOMBSTONE",
        "UPSERT INSERT UPDATE",
        "TRUNCATE SNAPSHOT IGNORED",
        "UNKNOWN BOOLEAN INT8 INT16 INT32 INT64 FLOAT32 FLOAT64 DECIMAL TEXT BYTES DATE TIME TIME_TZ"
            + " TIMESTAMP TIMESTAMP_TZ ELAPSED INTERVAL UUID JSON XML BITS ARRAY",
        "LSN BINLOG COMMIT_LSN SCN OPLOG NAMED OFFSET",
        "EVENT RESTORED UNKNOWN",
        "ACTIVE IDLE STALLED QUIET PARKED",
        "RUNNING STOPPED FAILED SILENT",
        "KEPT WAITING UNBUILT DROPPED",
        "WITHHELD DELETED IN_USE",
        "MISSING EXTRA DIFFERENT",
        "ADDED READDED MOVED RETYPED",
        "MARKED SETTLED DISMISSED",
        "DELETED OP POSITION SOURCE_TS_MS SYNCED_AT",
        "STATE CHAIN SOURCE SUSPECTS"
      })
  void releasedWordsAreStillSpeltTheSame(String words) {
    assertThat(ENUMS).anySatisfy(spellings -> assertThat(spellings).contains(words.split(" ", -1)));
  }

  @Test
  void theChangelogKeepsItsColumnsInTheirOrder() {
    assertThat(ChangelogColumn.values())
        .extracting(ChangelogColumn::columnName)
        .startsWith(
            "position",
            "lsn",
            "op",
            "ts_ms",
            "captured_ts_ms",
            "txid",
            "before_origin",
            "origin_id",
            "last_commit",
            "kafka_offset",
            "derivation");
  }
}
