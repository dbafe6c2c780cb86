package io.afterimage.schema.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.error.OperatorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionJsonTest {
  private static final String LEAST =
      """
      {"schema":null,"state":"t","adopted":false,"history":true,"changelog":null,\
      "lastChanges":null,"views":[],"key":[],"formerKeys":[],"columns":[]}""";

  private static final String EVERY_MEMBER =
      """
      {"schema":"s","state":"t","adopted":true,"history":false,"changelog":"t_changelog",\
      "lastChanges":"afterimage_keys_t","views":["t_history","t_deltas"],"key":[0],\
      "formerKeys":[["a","b"],[]],"columns":[\
      {"name":"_id","type":"text","state":"_id","log":["_id"],\
      "plainIds":{"Number":"String","UUID":"UUID"}},\
      {"name":"n_was_int32","source":"n","type":"int32","default":"0","state":"N",\
      "log":["before_n","after_n"],"optional":true,"relaxed":true,"guessed":true,"found":true,\
      "plainIds":{}},\
      {"name":"a","type":"text[]","default":["x",null],"state":"a","log":["b","c"]},\
      {"name":"e","type":"text[]","default":[],"state":"e","log":["f","g"]},\
      {"name":"h","type":"text","default":"","state":"h","log":["i","j"]},\
      {"name":"k","type":"interval","default":[1,-2,3],"state":"k","log":["l","m"]}]}""";

  @ParameterizedTest
  @ValueSource(strings = {LEAST, EVERY_MEMBER})
  void storedTextIsWrittenAsItWasRead(String stored) {
    assertThat(DefinitionJson.write(DefinitionJson.read("t", stored))).isEqualTo(stored);
  }

  @Test
  void unknownMembersAreIgnoredAndOptionalOnesMayBeMissing() {
    String stored = "{\"state\":\"t\",\"history\":true,\"key\":[],\"columns\":[],\"later\":1}";

    assertThat(DefinitionJson.write(DefinitionJson.read("t", stored))).isEqualTo(LEAST);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "[]",
        "{\"state\":",
        "{\"state\":\"t\",\"history\":true,\"key\":[]}",
        "{\"state\":\"t\",\"history\":true,\"key\":[],\"columns\":[null]}",
        "{\"state\":\"t\",\"history\":true,\"key\":[],\"columns\":[{\"name\":\"a\"}]}"
      })
  void damagedRowAsksForABackup(String stored) {
    assertThatThrownBy(() -> DefinitionJson.read("t", stored))
        .isInstanceOf(OperatorException.class)
        .hasMessageStartingWith("The definition of table t in afterimage_tables cannot be read")
        .hasMessageEndingWith("Restore that row from a backup.");
  }
}
