package io.afterimage.dialect;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that may be in the way, the likeliest first.
 *
 * @param caveat a sentence on what the database does not tell, or nothing
 */
public record Blockers(List<Blocker> sessions, String caveat) {
  static final Blockers UNKNOWN = new Blockers(List.of(), "");

  private static final int MOST_NAMED = 3;

  /** One session. What is null is not known. */
  public record Blocker(
      long id,
      @Nullable String user,
      @Nullable String application,
      @Nullable String host,
      @Nullable Long transactionSeconds) {

    public static Blocker read(ResultSet row) throws SQLException {
      return new Blocker(
          row.getLong(1),
          row.getString(2),
          row.getString(3),
          row.getString(4),
          row.getObject(5) == null ? null : row.getLong(5));
    }

    @Override
    public String toString() {
      return Stream.of(
              user == null ? null : "user " + user,
              application,
              host == null ? null : "from " + host,
              transactionSeconds == null ? null : "in a transaction for " + age(transactionSeconds))
          .filter(Objects::nonNull)
          .filter(part -> !part.isEmpty())
          .collect(joining(", ", "session " + id + " (", ")"));
    }

    private static String age(long seconds) {
      return seconds < 120 ? seconds + " s" : seconds / 60 + " min";
    }
  }

  /** Such as "Table t cannot be altered" while session 7 (user ana) "uses it". */
  String blocking(String failure, String activity) {
    String who =
        sessions.isEmpty()
            ? "another session"
            : sessions.stream().limit(MOST_NAMED).map(Blocker::toString).collect(joining(" or "));
    String more =
        sessions.size() > MOST_NAMED
            ? " or one of " + (sessions.size() - MOST_NAMED) + " more"
            : "";
    return "%s while %s%s %s. %s".formatted(failure, who, more, activity, caveat).strip();
  }
}
