package io.afterimage.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends events through the pipeline, and shows what the database then holds. */
final class Demo {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ISO_LOCAL_TIME.withZone(ZoneOffset.UTC);
  private static final String STEP = "  %-4s  %-2s  %-8s  %-42s%s";

  private final DemoCluster cluster;
  private final Narrator narrator;

  Demo(DemoCluster cluster, Narrator narrator) {
    this.cluster = cluster;
    this.narrator = narrator;
  }

  void tellStory() throws SQLException {
    narrator.say("\nEvents on topic " + cluster.topic() + ", and a sum that follows the rows");
    narrator.say(STEP.formatted("lsn", "op", "time", "what happens", "points_by_tier"));
    for (Story.Scene scene : Story.scenes()) {
      JsonNode envelope = scene.envelope();
      cluster.send(key(scene.customer()), envelope == null ? null : envelope.toString());
      List<String> rejections = cluster.newRejections();
      if (!rejections.isEmpty()) {
        throw new IllegalStateException("The connector rejected an event: " + rejections.get(0));
      }
      narrator.say(describe(scene.caption(), envelope));
    }
    showTables();
    try (Connection database = cluster.connect()) {
      narrator.table(
          database,
          "customers_history: the past of customer 104",
          "SELECT customer_id, tier, points, valid_from, valid_to FROM customers_history"
              + " WHERE customer_id = 104 ORDER BY valid_from");
    }
    narrator.say(
        """

        The repeat did not bring 104 back, and neither it nor the tombstone added a changelog row.
        106 holds its update, though that has the earlier time: the lsn decides the order.""");
  }

  /**
   * Sends each pasted line, and shows the tables whenever events were written. It never returns.
   */
  void follow(InputStream pasted) throws SQLException, InterruptedException {
    narrator.say(
        """

        Still running; Ctrl-C stops it.
          Kafka    %s (topic %s, JSON without schemas, keys like %s)
          Connect  %s
        Produce events there, or paste them here, one a line:
        %s"""
            .formatted(
                cluster.bootstrapServers(),
                cluster.topic(),
                key(105),
                cluster.statusUrl(),
                Story.sequel()));
    long shown = cluster.consumed();
    Thread reader = new Thread(() -> sendLines(pasted), "pasted-events");
    reader.setDaemon(true);
    reader.start();
    while (true) {
      Thread.sleep(300);
      long consumed = cluster.consumed();
      if (consumed > shown) {
        shown = consumed;
        showTables();
        cluster.newRejections().forEach(reason -> narrator.say("\nRejected: " + reason));
      }
    }
  }

  private void sendLines(InputStream pasted) {
    try (var lines = new BufferedReader(new InputStreamReader(pasted, UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!line.isBlank()) {
          sendLine(line);
        }
      }
    } catch (IOException e) {
      narrator.say("Cannot read pasted events: " + e.getMessage());
    }
  }

  private void sendLine(String line) {
    try {
      JsonNode envelope = JSON.readTree(line);
      JsonNode id = envelope.path(envelope.hasNonNull("after") ? "after" : "before").get(Story.KEY);
      if (id == null) {
        narrator.say("Not sent: the event needs " + Story.KEY + " in \"after\" or \"before\".");
      } else {
        cluster.send(key(id), line);
      }
    } catch (JsonProcessingException e) {
      narrator.say("Not sent: that line is not JSON.");
    }
  }

  private String describe(String caption, @Nullable JsonNode envelope) throws SQLException {
    String sums;
    try (Connection database = cluster.connect()) {
      sums =
          Narrator.query(database, "SELECT tier, points FROM points_by_tier ORDER BY tier").stream()
              .skip(1)
              .map(row -> String.join(" ", row))
              .collect(joining(", "));
    }
    if (envelope == null) {
      return STEP.formatted("-", "-", "-", caption, sums);
    }
    JsonNode source = envelope.path("source");
    String time = CLOCK.format(Instant.ofEpochMilli(source.path("ts_ms").asLong()));
    return STEP.formatted(source.path("lsn"), envelope.path("op").asText(), time, caption, sums);
  }

  private void showTables() throws SQLException {
    try (Connection database = cluster.connect()) {
      narrator.table(
          database,
          "customers_changelog: each change once, with both images (some of its columns)",
          "SELECT customer_id, lsn, op, ts_ms, before_tier, before_points, after_tier, after_points"
              + " FROM customers_changelog ORDER BY position");
      narrator.table(
          database,
          "customers: the current state",
          "SELECT customer_id, email, tier, points FROM customers ORDER BY customer_id");
      narrator.table(
          database,
          "points_by_tier: a table kept current from the changes",
          "SELECT tier, customers, points FROM points_by_tier ORDER BY tier");
    }
  }

  private static String key(Object customer) {
    return "{\"" + Story.KEY + "\":" + customer + "}";
  }
}
