package io.afterimage.schema.layout;

import io.afterimage.change.RowSchema;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one shape asks of a table's columns. It only ever adds, widens and relaxes. No SQL. */
public final class Widening {
  /** Debezium's stand-ins for a default that the source computes, such as {@code now()}. */
  private static final Set<Object> COMPUTED_DEFAULTS =
      Set.of(Instant.EPOCH, LocalDate.EPOCH, LocalDateTime.of(1970, 1, 1, 0, 0), new UUID(0, 0));

  private static final Set<Kind> JSON_KINDS =
      EnumSet.of(
          Kind.BOOLEAN, Kind.INT64, Kind.FLOAT64, Kind.DECIMAL, Kind.JSON, Kind.ARRAY, Kind.UUID);

  /** A column whose old and new types have no common one. */
  public record TypeConflict(int index, Type wanted) {}

  private final TableDefinition table;
  private final RowSchema schema;
  private final Map<String, List<Integer>> indexesBySource = new HashMap<>();

  public Widening(TableDefinition table, RowSchema schema) {
    this.table = table;
    this.schema = schema;
    // Latest first: a column that was set aside comes after its successor.
    for (int index = table.columns().size() - 1; index >= 0; index--) {
      String source = table.columns().get(index).source();
      indexesBySource.computeIfAbsent(source, name -> new ArrayList<>(1)).add(index);
    }
  }

  /** Whether the table holds events of this shape as it is. */
  boolean fits() {
    return isOfFormerKey() || (hasSameKey() && conflicts().isEmpty() && widened().equals(table));
  }

  public boolean hasSameKey() {
    return table.keyNames().equals(Set.copyOf(schema.key()));
  }

  /** Whether the shape is from before an operator changed the key, and so says nothing new. */
  public boolean isOfFormerKey() {
    return table.formerKeys().contains(Set.copyOf(schema.key())) && changesKey();
  }

  /** Whether the key has other columns, or one of them a type that cannot be reached. */
  public boolean changesKey() {
    return !hasSameKey() || conflicts().stream().anyMatch(c -> table.key().contains(c.index()));
  }

  public List<TypeConflict> conflicts() {
    List<TypeConflict> conflicts = new ArrayList<>();
    for (Column column : schema.columns()) {
      List<Integer> known = indexesBySource.get(column.name());
      if (known != null && indexOf(column) < 0) {
        conflicts.add(new TypeConflict(known.get(0), column.type()));
      }
    }
    return conflicts;
  }

  /** The table with room for this shape, which has no {@link #conflicts}. New columns go last. */
  public TableDefinition widened() {
    List<ColumnDefinition> columns = new ArrayList<>(table.columns());
    BitSet carried = new BitSet();
    for (Column column : schema.columns()) {
      int index = indexOf(column);
      if (index < 0) {
        columns.add(added(column));
        continue;
      }
      carried.set(index);
      ColumnDefinition known = columns.get(index);
      Type wider = common(index, column.type()).orElseThrow();
      known = wider.equals(known.type()) ? known : known.widenedTo(wider, schema.inferred());
      boolean loosened = column.optional() && !known.column().optional();
      columns.set(index, loosened && !table.key().contains(index) ? known.allowingNull() : known);
    }
    if (!isKeyOnly()) {
      for (int index : table.valueColumns()) {
        ColumnDefinition known = columns.get(index);
        boolean unfilled = !carried.get(index) && known.column().defaultValue() == null;
        if (unfilled && (!known.column().optional() || isFoundAndDropped(known))) {
          columns.set(index, known.allowingNull());
        }
      }
    }
    return table.with(columns);
  }

  /** Without a schema every column is optional, and one that an event leaves out is not gone. */
  private boolean isFoundAndDropped(ColumnDefinition column) {
    return !schema.inferred() && column.physicalNames() != null && column.physicalNames().found();
  }

  /** The column that takes this one's values, or -1: one that holds them, else one that could. */
  public int indexOf(Column column) {
    int widenable = -1;
    for (int index : indexesBySource.getOrDefault(column.name(), List.of())) {
      Type known = table.columns().get(index).type();
      Optional<Type> common = common(index, column.type());
      if (common.filter(known::equals).isPresent()) {
        return index;
      }
      widenable = widenable < 0 && common.isPresent() ? index : widenable;
    }
    return widenable;
  }

  /** A key alone, with no schema, says less about its type than the rows did. */
  boolean isUntypedKey(int index) {
    return schema.inferred() && isKeyOnly() && !table.columns().get(index).guessed();
  }

  private boolean isKeyOnly() {
    return schema.columns().size() == schema.key().size();
  }

  boolean holds(int index, Column column) {
    Type known = table.columns().get(index).type();
    return common(index, column.type()).filter(known::equals).isPresent();
  }

  /** A column that comes after others held values: the rows that exist take its default or NULL. */
  private ColumnDefinition added(Column column) {
    Column added = column;
    if (!table.valueColumns().isEmpty() || table.columns().get(0).physicalNames() != null) {
      Object defaultValue = constantDefault(column);
      boolean optional = column.optional() || defaultValue == null;
      added = new Column(column.name(), column.type(), optional, defaultValue);
    }
    return ColumnDefinition.unnamed(added, schema);
  }

  public static @Nullable Object constantDefault(Column column) {
    Object defaultValue = column.defaultValue();
    return defaultValue == null || COMPUTED_DEFAULTS.contains(defaultValue) ? null : defaultValue;
  }

  /** Without a schema a field may hold any JSON from one event to the next; text holds it all. */
  private Optional<Type> common(int index, Type seen) {
    Type known = table.columns().get(index).type();
    if (isUntypedKey(index)) {
      return Optional.of(known);
    }
    Optional<Type> common = Types.widen(known, seen);
    if (schema.inferred()
        && JSON_KINDS.contains(known.kind())
        && JSON_KINDS.contains(seen.kind())) {
      boolean oneBoolean = (known.kind() == Kind.BOOLEAN) != (seen.kind() == Kind.BOOLEAN);
      if (common.isEmpty() || (oneBoolean && common.get().kind() != Kind.JSON)) {
        return Optional.of(Type.of(Kind.TEXT));
      }
    }
    return common;
  }
}
