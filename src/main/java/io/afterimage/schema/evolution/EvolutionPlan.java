package io.afterimage.schema.evolution;

import io.afterimage.schema.definition.TableDefinition;
import org.jspecify.annotations.Nullable;

/**
 * What a table must become. A row schema that cannot be followed safely ends the plan, and what
 * came before it is still carried out.
 *
 * @param from the definition that the database's tables now follow; null for a new table
 * @param to holds the row schemas up to the first unsafe one; null if there is no table to make
 * @param stop what to throw for the unsafe change, if there is one
 * @param partial whether to plan again once {@code to} stands. Only then can the operator's
 *     statements be worked out, or be found to have run.
 */
public record EvolutionPlan(
    @Nullable TableDefinition from,
    @Nullable TableDefinition to,
    @Nullable RuntimeException stop,
    boolean partial) {}
