/**
 * A query as a value: its relations, joins and expressions. The parser, the planner and the code
 * that keeps a view all speak of these.
 */
@NullMarked
package io.afterimage.views.query;

import org.jspecify.annotations.NullMarked;
