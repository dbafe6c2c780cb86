package io.afterimage.schema;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.CatalogRows;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.sql.Session;
import java.sql.SQLException;

/** Opens the catalog of a database. Call these outside a transaction; they leave none open. */
public final class Catalogs {
  private Catalogs() {}

  /**
   * The catalog, for a writer. Its tables are created if they are missing, and an earlier format
   * stays as it is.
   *
   * @throws OperatorException if the database holds a newer format
   */
  public static Catalog open(Session session, SchemaOptions options) throws SQLException {
    DatabaseCatalog catalog = new DatabaseCatalog(session, options);
    catalog.install();
    return catalog;
  }

  /**
   * The catalog as it is. Opening it writes nothing.
   *
   * @throws OperatorException if the database holds nothing of ours, or a newer format
   */
  public static Catalog read(Session session) throws SQLException {
    try {
      if (new CatalogRows(session).format() == 0) {
        throw new OperatorException(
            "This database holds no Afterimage tables. Check the URL, and that the connector or"
                + " `afterimage replay` has written to it.");
      }
    } finally {
      session.rollback();
    }
    return new DatabaseCatalog(session, SchemaOptions.DEFAULTS);
  }

  /**
   * The format that the database holds. Unlike the others, it reads in the caller's transaction.
   */
  public static long format(Session session) throws SQLException {
    return new CatalogRows(session).format();
  }
}
