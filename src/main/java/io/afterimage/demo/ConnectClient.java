package io.afterimage.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Connect's REST API. A request that meets a rebalance is sent again. */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int NOT_FOUND = 404;
  private static final int CONFLICT = 409;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI address;

  public ConnectClient(URI address) {
    this.address = address;
  }

  public URI address() {
    return address;
  }

  /** Whether the worker has joined its group. */
  public boolean isReady() {
    try {
      return send("GET", "/health", null).statusCode() == 200;
    } catch (UncheckedIOException notListening) {
      return false;
    }
  }

  /** Creates the connector, or gives it a new configuration. */
  public void put(String name, Map<String, String> config) {
    call("PUT", "/connectors/" + name + "/config", config);
  }

  /** The connector's status, which is empty until it has one. */
  public JsonNode status(String name) {
    HttpResponse<String> response = send("GET", "/connectors/" + name + "/status", null);
    return response.statusCode() == NOT_FOUND ? JSON.createObjectNode() : bodyOf(response);
  }

  /** The stack trace of the connector or of one of its tasks, if one has failed. */
  public Optional<String> failure(String name) {
    return status(name).findValuesAsText("trace").stream().findFirst();
  }

  /** Throws if the connector or one of its tasks has failed. */
  public void checkHealthy(String name) {
    Optional<String> trace = failure(name);
    if (trace.isPresent()) {
      String messages = trace.get().replaceAll("(?m)^\\s+(at |\\.\\.\\. ).*\\R?", "");
      throw new IllegalStateException("Connector " + name + " failed: " + messages);
    }
  }

  public void awaitRunning(String name, int tasks) {
    Wait.until(
        "connector " + name + " to run " + tasks + " task(s)",
        () -> {
          checkHealthy(name);
          List<String> states = status(name).path("tasks").findValuesAsText("state");
          return states.size() == tasks && states.stream().allMatch("RUNNING"::equals);
        });
  }

  /** Any request, with its body written as JSON. An answer that is not a success throws. */
  public JsonNode call(String method, String path, @Nullable Object body) {
    AtomicReference<HttpResponse<String>> answer = new AtomicReference<>();
    Wait.until(
        "the workers to finish rebalancing",
        () -> {
          HttpResponse<String> response = send(method, path, body);
          answer.set(response);
          return !isRebalancing(response);
        });
    return bodyOf(requireNonNull(answer.get()));
  }

  private static boolean isRebalancing(HttpResponse<String> response) {
    return response.statusCode() == CONFLICT
        ? !response.body().contains("already exists")
        : response.statusCode() >= 500 && response.body().contains("rebalance");
  }

  private static JsonNode bodyOf(HttpResponse<String> response) {
    if (response.statusCode() >= 300) {
      throw new IllegalStateException(
          "Connect answered %d to %s: %s"
              .formatted(response.statusCode(), response.uri().getPath(), response.body()));
    }
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse<String> send(String method, String path, @Nullable Object body) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(address.resolve(path))
              .timeout(Duration.ofMinutes(2))
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? BodyPublishers.noBody()
                      : BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)))
              .build();
      return http.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while calling Connect.", e);
    }
  }
}
