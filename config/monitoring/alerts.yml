# Prometheus alert rules over the metrics of jmx-exporter.yml. docs/operating.md says what to do about each.
groups:
  - name: afterimage
    rules:
      - alert: ConnectTaskFailed
        expr: sum by (connector) (kafka_connect_failed_tasks) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A task of {{ $labels.connector }} has stopped. Its status has the cause."

      - alert: AfterimageBlocked
        expr: afterimage_task_blocked_ms > 120000
        labels: {severity: critical}
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} has been trying to commit for two minutes."

      # A schema change that waits for a reader for a minute or two is no news.
      - alert: AfterimageParked
        expr: max by (connector, table) (afterimage_table_parked) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot write {{ $labels.table }}. `afterimage status` says why."

      # Every task reports every source, and a blocked task's view is out of date.
      - alert: AfterimageSourceStalled
        expr: min by (connector, topic) (afterimage_source_stalled) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Heartbeats on {{ $labels.topic }} no longer reach {{ $labels.connector }}."

      # A lag is that of the latest change, so it says nothing of a table that has gone quiet since.
      - alert: AfterimageBehind
        expr: >
          max by (connector, table) (
            afterimage_table_end_to_end_lag_ms and afterimage_table_last_write_age_ms < 60000
          ) > 300000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is more than five minutes behind its source."

      - alert: AfterimageTransactionWaiting
        expr: max by (connector) (afterimage_task_waiting_ms) > 300000
        labels: {severity: warning}
        annotations:
          summary: "A source transaction has held up {{ $labels.connector }} for five minutes."

      - alert: AfterimageDeadLetters
        expr: sum by (connector) (increase(afterimage_task_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has set records aside, so its tables lack changes."

      # A mark that a late event ends within minutes is no news.
      - alert: AfterimageSuspect
        expr: max by (connector, table) (afterimage_table_suspects) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} may differ from its source. `afterimage status` says why, and what mends it."

      - alert: AfterimagePositionsSuspect
        expr: sum by (connector, table) (increase(afterimage_table_position_warnings_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Changes of {{ $labels.table }} rank as old although their times are new."

      - alert: AfterimageUnknownValues
        expr: sum by (connector, table) (increase(afterimage_table_unknown_values_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} holds NULL for large values that the source never sent."

      - alert: AfterimageClockBehind
        expr: max by (connector) (afterimage_table_clock_behind_ms) > 5000
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "A clock on the way to {{ $labels.connector }} runs behind, so its lags read too low."
