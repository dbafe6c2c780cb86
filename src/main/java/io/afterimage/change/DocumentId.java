package io.afterimage.change;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What kind of id a MongoDB document has. Ids of two types can have one text, as 12 and "12" do,
 * and are still two documents. The names of the types are stored.
 *
 * @param look the type that this id's text looks like, such as {@code Number} for the string "12";
 *     null if the text looks like a {@linkplain #tagged tagged} id
 */
public record DocumentId(String type, @Nullable String look) {
  public static final String FIELD = "_id";

  public static final DocumentId OBJECT_ID = of("ObjectId");
  public static final DocumentId NUMBER = of("Number");
  public static final DocumentId UUID = of("UUID");
  public static final DocumentId DATE = of("Date");
  public static final DocumentId BOOLEAN = of("Boolean");
  public static final DocumentId OBJECT = of("Object");

  private static final DocumentId STRING = of("String");
  private static final Pattern LOOKS =
      Pattern.compile(
          "(?<ObjectId>[0-9a-f]{24})"
              + "|(?<Number>-?((0|[1-9]\\d*)(\\.\\d+)?(E-?\\d+)?|Infinity)|NaN)"
              + "|(?<UUID>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
              + "|(?<Date>[-+]?\\d+-\\d\\d-\\d\\d [\\d:.]+\\+00:00)"
              + "|(?<Boolean>true|false)"
              + "|(?<Object>\\{.*})"
              + "|(?:String|ObjectId|Number|UUID|Date|Boolean|Object)\\(\".*",
          Pattern.DOTALL);

  private static DocumentId of(String type) {
    return new DocumentId(type, type);
  }

  public static DocumentId ofString(String id) {
    Matcher matcher = LOOKS.matcher(id);
    if (!matcher.matches()) {
      return STRING;
    }
    String look =
        Stream.of(OBJECT_ID, NUMBER, UUID, DATE, BOOLEAN, OBJECT)
            .map(DocumentId::type)
            .filter(type -> matcher.group(type) != null)
            .findAny()
            .orElse(null);
    return new DocumentId(STRING.type, look);
  }

  /** The id tagged with its type, such as {@code String("12")}. */
  public String tagged(String text) {
    return type + "(\"" + text + "\")";
  }
}
