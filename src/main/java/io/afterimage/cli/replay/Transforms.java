package io.afterimage.cli.replay;

import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ErrorLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** A configuration's chain of {@code transforms}, each under its predicate. */
final class Transforms {
  private record ConditionalTransform(
      Predicate<SinkRecord> applies, Transformation<SinkRecord> transform) {}

  private final List<ConditionalTransform> chain = new ArrayList<>();

  @SuppressWarnings("unchecked") // Connect's plugins are generic over the kind of record.
  Transforms(Plugins plugins) {
    for (String alias : plugins.list("transforms")) {
      String prefix = "transforms." + alias + ".";
      Transformation<SinkRecord> transform = plugins.create(prefix + "type", Transformation.class);
      configure(transform, prefix, plugins);
      chain.add(new ConditionalTransform(condition(prefix, plugins), transform));
    }
  }

  /** The transformed record, or null if a transform dropped it. */
  @Nullable SinkRecord apply(SinkRecord original) {
    SinkRecord record = original;
    for (ConditionalTransform step : chain) {
      if (step.applies().test(record)) {
        record = step.transform().apply(record);
        if (record == null) {
          return null;
        }
      }
    }
    return record;
  }

  @SuppressWarnings("unchecked")
  private static Predicate<SinkRecord> condition(String transformPrefix, Plugins plugins) {
    String alias = plugins.get(transformPrefix + "predicate");
    if (alias.isEmpty()) {
      return record -> true;
    }
    String prefix = "predicates." + alias + ".";
    org.apache.kafka.connect.transforms.predicates.Predicate<SinkRecord> predicate =
        plugins.create(
            prefix + "type", org.apache.kafka.connect.transforms.predicates.Predicate.class);
    configure(predicate, prefix, plugins);
    boolean negate = Boolean.parseBoolean(plugins.get(transformPrefix + "negate"));
    return record -> predicate.test(record) != negate;
  }

  private static void configure(Configurable plugin, String prefix, Plugins plugins) {
    Map<String, String> settings = plugins.under(prefix);
    settings.keySet().removeAll(List.of("type", "predicate", "negate"));
    try {
      plugin.configure(settings);
    } catch (ConfigException e) {
      throw new CommandException(prefix + "*: " + ErrorLine.of(e), e);
    }
  }
}
