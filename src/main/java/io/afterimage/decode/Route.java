package io.afterimage.decode;

import io.afterimage.change.SourceStream;
import java.util.List;

/**
 * What is the same for all changes of one source table on one topic.
 *
 * @param table the state table's name
 * @param collection the source table as a transaction's END spells it
 * @param keyFields the entries of {@code primary.key.fields} that apply to it
 */
public record Route(String table, SourceStream origin, String collection, List<String> keyFields) {}
