package io.afterimage.dialect;

import io.afterimage.testkit.Engine;
import net.jqwik.api.Group;
import org.junit.jupiter.api.Nested;

class MySqlTest {
  @Nested
  class Rows extends SessionContract {
    Rows() {
      super(Engine.MYSQL);
    }
  }

  @Nested
  class Tables extends DdlContract {
    Tables() {
      super(Engine.MYSQL);
    }
  }

  @Group
  @SuppressWarnings("ClassCanBeStatic") // jqwik takes only inner classes as groups.
  class RoundTrips extends RoundTripContract {
    RoundTrips() {
      super(Engine.MYSQL);
    }
  }
}
