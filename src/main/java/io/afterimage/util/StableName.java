package io.afterimage.util;

import java.util.Locale;

/**
 * An enum constant that is stored or printed, so that its spelling must outlive its Java name. To
 * rename one, override {@link #spelling} with the old name. {@code SpellingTest} holds them all.
 */
public interface StableName {
  String name();

  /** In upper case. */
  default String spelling() {
    return name();
  }

  /** The spelling in lower case. */
  default String label() {
    return spelling().toLowerCase(Locale.ROOT);
  }

  /** The constant of that spelling or label. */
  static <E extends Enum<E> & StableName> E parse(Class<E> type, String text) {
    for (E constant : type.getEnumConstants()) {
      if (constant.spelling().equalsIgnoreCase(text)) {
        return constant;
      }
    }
    throw new IllegalArgumentException("No " + type.getSimpleName() + " is spelt " + text);
  }
}
