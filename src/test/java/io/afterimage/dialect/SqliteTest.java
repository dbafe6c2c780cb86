package io.afterimage.dialect;

import io.afterimage.testkit.Engine;
import net.jqwik.api.Group;
import org.junit.jupiter.api.Nested;

class SqliteTest {
  @Nested
  class Rows extends SessionContract {
    Rows() {
      super(Engine.SQLITE);
    }
  }

  @Nested
  class Tables extends DdlContract {
    Tables() {
      super(Engine.SQLITE);
    }
  }

  @Group
  @SuppressWarnings("ClassCanBeStatic") // jqwik takes only inner classes as groups.
  class RoundTrips extends RoundTripContract {
    RoundTrips() {
      super(Engine.SQLITE);
    }
  }
}
