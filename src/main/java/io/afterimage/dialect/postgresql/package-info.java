/** Everything about PostgreSQL. */
@NullMarked
package io.afterimage.dialect.postgresql;

import org.jspecify.annotations.NullMarked;
