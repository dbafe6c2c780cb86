package io.afterimage.decode.position;

import io.afterimage.change.SourcePosition;
import org.jspecify.annotations.Nullable;

/**
 * A position, with the format that it was read in.
 *
 * @param lsn the source's one number for the change, where it has one
 */
public record LogPosition(PositionFormat format, SourcePosition position, @Nullable Long lsn) {}
