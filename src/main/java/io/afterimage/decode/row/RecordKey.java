package io.afterimage.decode.row;

import io.afterimage.decode.format.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a record offers as a key, outside its images.
 *
 * @param fields a struct or a map, or nothing
 * @param wanted the key's fields as configured or announced; null where nothing names them
 * @param primitive whether the record key was a lone value, which may be anything
 */
public record RecordKey(Payload fields, @Nullable List<String> wanted, boolean primitive) {}
