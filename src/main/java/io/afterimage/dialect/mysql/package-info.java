/** Everything about MySQL and MariaDB. */
@NullMarked
package io.afterimage.dialect.mysql;

import org.jspecify.annotations.NullMarked;
