package io.afterimage.views;

import io.afterimage.util.StableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a view is being kept.
 *
 * @param tables the state tables that it reads, also through other views
 * @param waitsFor the tables that it names and that do not exist
 * @param error why it cannot be built, where its SQL and its tables' columns show that
 */
public record ViewStatus(
    String name,
    ViewState state,
    List<String> tables,
    List<String> waitsFor,
    @Nullable String error) {

  public enum ViewState implements StableName {
    KEPT,
    /** Some of its tables do not exist. */
    WAITING,
    /** Its tables do, but it is yet to be built for them as they are. */
    UNBUILT,
    /** Somebody dropped its table. */
    DROPPED
  }
}
