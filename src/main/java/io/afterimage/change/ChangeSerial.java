package io.afterimage.change;

/**
 * Tells apart identical changes at one position in a table with no key. A change that is sent again
 * has the same serial, and an identical change has another.
 *
 * @param text the stored form
 * @param order the change's number in its transaction; 0 if the serial is of another kind
 */
public record ChangeSerial(String text, long order) {
  /** For a change whose position is enough, since no other change shares it. */
  public static final ChangeSerial ONLY = new ChangeSerial("only", 0);

  public static ChangeSerial ofRow(String rowId) {
    return new ChangeSerial(rowId, 0);
  }

  public static ChangeSerial of(TransactionMetadata transaction) {
    long order = transaction.order();
    return new ChangeSerial(transaction.id() + " " + order, Math.max(order, 0));
  }

  public static ChangeSerial parse(String text) {
    int space = text.lastIndexOf(' ');
    String last = text.substring(space + 1);
    return new ChangeSerial(text, space >= 0 && last.matches("\\d+") ? Long.parseLong(last) : 0);
  }
}
