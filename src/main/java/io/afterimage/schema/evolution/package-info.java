/**
 * Takes a table to new row schemas in three steps: {@code Evolution} plans its new definition,
 * {@code Migration} finds the statements, and {@code Migrator} runs and records them. A change that
 * would need a guess stops the task with SQL for the operator.
 */
@NullMarked
package io.afterimage.schema.evolution;

import org.jspecify.annotations.NullMarked;
