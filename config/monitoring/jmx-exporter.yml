# For Prometheus's JMX exporter, on every Connect worker:
#   KAFKA_OPTS=-javaagent:jmx_prometheus_javaagent.jar=9404:jmx-exporter.yml
# If the worker has an exporter already, put these rules before its own.
includeObjectNames:
  - "io.afterimage:*"
  - "kafka.connect:type=connect-worker-metrics,*"

rules:
  - pattern: 'io.afterimage<type=(table), connector="(.*)", task=(\d+), table="(.*)"><>(\w+_total):'
    name: afterimage_$1_$5
    labels: {connector: $2, task: $3, table: $4}
    type: COUNTER
  - pattern: 'io.afterimage<type=(table), connector="(.*)", task=(\d+), table="(.*)"><>(\w+):'
    name: afterimage_$1_$5
    labels: {connector: $2, task: $3, table: $4}
    type: GAUGE
  - pattern: 'io.afterimage<type=(task), connector="(.*)", task=(\d+)><>(\w+_total):'
    name: afterimage_$1_$4
    labels: {connector: $2, task: $3}
    type: COUNTER
  - pattern: 'io.afterimage<type=(task), connector="(.*)", task=(\d+)><>(\w+):'
    name: afterimage_$1_$4
    labels: {connector: $2, task: $3}
    type: GAUGE
  - pattern: 'io.afterimage<type=(source), connector="(.*)", task=(\d+), topic="(.*)"><>(\w+):'
    name: afterimage_$1_$5
    labels: {connector: $2, task: $3, topic: $4}
    type: GAUGE

  # A task that has failed has no beans of its own, so the worker must tell.
  - pattern: 'kafka.connect<type=connect-worker-metrics, connector="?(.*?)"?><>connector-failed-task-count:'
    name: kafka_connect_failed_tasks
    labels: {connector: $1}
    type: GAUGE
