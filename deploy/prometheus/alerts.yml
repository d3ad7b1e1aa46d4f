groups:
  - name: engram
    rules:
      - alert: EngramDown
        expr: up{job="engram"} == 0 or absent(up{job="engram"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The daemon cannot be scraped. Check that it runs, and the read key.

      # A counter appears with its first request, which increase() alone would miss.
      - alert: EngramDiskFull
        expr: |
          sum by (instance) (
            increase(engram_http_requests_total{status="507"}[10m]) > 0
            or engram_http_requests_total{status="507"}
               unless engram_http_requests_total{status="507"} offset 10m)
        labels: {severity: critical}
        annotations:
          summary: Changes are refused for want of disk. Free some; no restart is needed.

      - alert: EngramFailing
        expr: |
          sum by (instance) (rate(engram_http_requests_total{status="500"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Requests keep failing with 500. The log names the cause.

      - alert: EngramOverloaded
        expr: |
          sum by (instance) (rate(engram_http_requests_total{status="503"}[5m]))
            / sum by (instance) (rate(engram_http_requests_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of requests are turned away. Add CPUs or replicas.

      - alert: EngramRecallSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (
            rate(engram_http_request_duration_seconds_bucket{route=~".*/(recall|infer)"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One recall in a hundred takes over 250 ms. Look at engram_queue_depth.

      - alert: EngramReplicaBehind
        expr: engram_replica_lag_seconds > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A replica is over a minute behind. If all are, so is the backup.

      - alert: EngramModelMemoryLow
        expr: |
          sum by (instance) (engram_model_bytes)
            / on (instance) engram_model_memory_limit_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The models hold over 90% of --model-memory. Raise it, or delete some.

      - alert: EngramRefitStuck
        expr: engram_model_refit_pending == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A model has waited an hour for its refit. The writer's log says why.
