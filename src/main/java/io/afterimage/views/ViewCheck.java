package io.afterimage.views;

/**
 * How a view's table compares with its query, run afresh. Where one of its earlier stages differs,
 * the counts are that stage's.
 *
 * @param kept false for a view that waits for its tables or to be built again; it is not compared
 * @param missing rows of the query that the table lacks
 * @param extra rows of the table that the query does not give
 */
public record ViewCheck(String name, boolean kept, long missing, long extra) {
  public boolean differs() {
    return missing > 0 || extra > 0;
  }
}
