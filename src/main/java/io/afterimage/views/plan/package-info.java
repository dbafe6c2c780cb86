/**
 * Resolves a view's names, and rewrites its query into a stack of stages that only join, filter and
 * aggregate. {@link io.afterimage.views.plan.Planner} lists the rewrites. Each is a function from a
 * query to a query, and nothing here runs a statement.
 */
@NullMarked
package io.afterimage.views.plan;

import org.jspecify.annotations.NullMarked;
