package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.metrics.Beans;
import io.afterimage.metrics.RunningTask;
import io.prometheus.jmx.JmxCollector;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.runtime.ConnectMetricsRegistry;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Scrapes a task with the real exporter, and holds the alerts, dashboard and runbook to that. */
class MonitoringTest {
  private static final Path FOLDER = Path.of("config/monitoring");
  private static final String METRIC = "\\b((?:afterimage|kafka)_\\w+)";

  private static Page scrape;
  private static List<String> attributes;

  @BeforeAll
  static void scrapeARunningTask() throws Exception {
    try (var task = new RunningTask("shop sink");
        Metrics worker = workerWithAFailedTask()) {
      assertThat(worker.metrics()).isNotEmpty();
      var registry = new PrometheusRegistry();
      new JmxCollector(FOLDER.resolve("jmx-exporter.yml").toFile()).register(registry);
      var text = new ByteArrayOutputStream();
      new PrometheusTextFormatWriter(false).write(text, registry.scrape());
      scrape = new Page(text.toString(StandardCharsets.UTF_8));
      Beans beans = task.beans();
      attributes =
          Stream.of(beans.task(), beans.table(RunningTask.TABLE), beans.source(RunningTask.BEATS))
              .flatMap(bean -> bean.keySet().stream())
              .toList();
    }
  }

  @Test
  void theExporterGivesEveryAttributeWithPlainLabels() {
    assertThat(scrape.matches("(?m)^afterimage_[a-z]+_(\\w+)\\{connector=\"shop sink\""))
        .containsExactlyInAnyOrderElementsOf(attributes);
    assertThat(scrape.text())
        .contains(
            "afterimage_table_capture_lag_ms{connector=\"shop sink\",table=\"orders\",task=\"0\"} 420",
            "# TYPE afterimage_table_create_events_total counter",
            "kafka_connect_failed_tasks{connector=\"shop-source\"} 1");
  }

  @Test
  void everyAlertUsesMetricsAndLabelsThatExist() throws IOException {
    List<String> expressions = file("alerts.yml").matches("(?s)expr:(.*?)\\n +(?:for|labels):");

    assertThat(expressions).hasSameSizeAs(alerts()).allSatisfy(MonitoringTest::assertExists);
  }

  @Test
  void everyPanelUsesMetricsAndLabelsThatExist() throws IOException {
    var dashboard = new ObjectMapper().readTree(file("grafana-dashboard.json").text());

    assertThat(dashboard.findValuesAsText("expr"))
        .isNotEmpty()
        .allSatisfy(MonitoringTest::assertExists);
    assertExists(dashboard.get("templating").toString());
  }

  @Test
  void theRunbookExplainsEveryMetricAndEveryAlert() throws IOException {
    assertThat(firstColumn("Metrics", "metric")).hasSameElementsAs(attributes);
    assertThat(firstColumn("Alerts", "alert")).containsExactlyElementsOf(alerts());
  }

  private static List<String> firstColumn(String section, String heading) {
    return Page.of("operating").section(section).table().stream()
        .flatMap(row -> new Page(row.get(heading)).names().stream())
        .toList();
  }

  private static void assertExists(String expression) {
    Page query = new Page(expression);
    Set<String> labels = new HashSet<>(query.matches("(\\w+)=~"));
    query.matches("by \\((.*?)\\)").forEach(by -> labels.addAll(List.of(by.split(", ", -1))));
    assertThat(query.matches(METRIC)).as(expression).isNotEmpty();
    Set<String> known = new HashSet<>();
    for (String metric : query.matches(METRIC)) {
      List<String> series = scrape.matches("(?m)^" + metric + "\\{(.*)}");
      assertThat(series).as(metric).isNotEmpty();
      known.addAll(new Page(series.get(0)).matches("(\\w+)=\""));
    }
    assertThat(labels).as(expression).isSubsetOf(known);
  }

  private static List<String> alerts() throws IOException {
    return file("alerts.yml").matches("- alert: (\\w+)");
  }

  private static Page file(String name) throws IOException {
    return new Page(Files.readString(FOLDER.resolve(name)));
  }

  /** Connect's own name for the metric, published as a worker publishes it. */
  private static Metrics workerWithAFailedTask() {
    var metrics =
        new Metrics(
            new MetricConfig(),
            List.of(new JmxReporter()),
            Time.SYSTEM,
            new KafkaMetricsContext("kafka.connect"));
    var template = new ConnectMetricsRegistry().connectorFailedTaskCount;
    metrics.addMetric(
        metrics.metricInstance(template, Map.of("connector", "shop-source")),
        (Measurable) (config, now) -> 1);
    return metrics;
  }
}
