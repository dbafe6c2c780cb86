/** Small pieces that know nothing of the product. Every package may use it, and it uses none. */
@NullMarked
package io.afterimage.util;

import org.jspecify.annotations.NullMarked;
