# PostgreSQL -> Debezium -> Kafka -> Afterimage -> PostgreSQL, for trying out on one machine.
#
#   mvn -DskipTests package && mvn -f src/test/fixtures package   # Afterimage, then Debezium
#   docker compose up -d
#   docker compose exec source psql -U afterimage shop -c "UPDATE customers SET tier = 'gold'"
#   docker compose exec sink psql -U afterimage replica -c "TABLE customers_changelog"
name: afterimage

x-postgres: &postgres
  image: postgres:15
  healthcheck:
    # Over TCP, which opens only once the sample data is loaded.
    test: [CMD, pg_isready, -h, 127.0.0.1, -U, afterimage, -d, postgres]
    interval: 2s
    retries: 60

services:
  source:
    <<: *postgres
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_DB: shop
      POSTGRES_USER: afterimage
      POSTGRES_PASSWORD: ${SOURCE_PASSWORD:-afterimage}
    ports: ["127.0.0.1:15432:5432"]
    volumes:
      - ./config/compose/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro

  sink:
    <<: *postgres
    environment:
      POSTGRES_DB: replica
      POSTGRES_USER: afterimage
      POSTGRES_PASSWORD: ${SINK_PASSWORD:-afterimage}
    ports: ["127.0.0.1:25432:5432"]

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    ports: ["127.0.0.1:9092:9092"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 10s
      timeout: 20s
      retries: 20

  connect:
    image: apache/kafka:4.4.0
    command: [/opt/kafka/bin/connect-distributed.sh, /config/compose/worker.properties]
    environment:
      SOURCE_PASSWORD: ${SOURCE_PASSWORD:-afterimage}
      SINK_PASSWORD: ${SINK_PASSWORD:-afterimage}
    ports: ["127.0.0.1:8083:8083"]
    volumes:
      - ./config:/config:ro
      # Without create_host_path, a plugin that was not built is an error and not an empty folder.
      - type: bind
        source: ./target/plugin/afterimage
        target: /opt/plugins/afterimage
        read_only: true
        bind: {create_host_path: false}
      - type: bind
        source: ./target/fixtures/plugins/debezium-postgres
        target: /opt/plugins/debezium-postgres
        read_only: true
        bind: {create_host_path: false}
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8083/health"]
      interval: 3s
      retries: 60

  register:
    image: curlimages/curl:8.11.1
    entrypoint: [sh, /config/compose/register.sh]
    command: ["http://connect:8083", /config/postgresql-source.json, /config/postgresql-sink.json]
    volumes:
      - ./config:/config:ro
    depends_on:
      connect: {condition: service_healthy}
      source: {condition: service_healthy}
      sink: {condition: service_healthy}
