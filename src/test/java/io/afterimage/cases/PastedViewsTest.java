package io.afterimage.cases;

import io.afterimage.testkit.Engine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views in the forms that PostgreSQL prints. */
class PastedViewsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "any-of-array-and-join-on-casts",
        "join-in-parentheses",
        "like-written-as-operator",
        "sum-of-product-in-parentheses",
        "table-named-with-its-schema"
      })
  void isKeptLikeAnyOther(String name) {
    Case.of("views/" + name).holdsOn(Engine.POSTGRESQL);
  }
}
