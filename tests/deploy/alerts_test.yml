# For promtool: each alert fires for the instance "bad", and none for "good".
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="engram", instance="good"}', values: 1x90}
      - {series: 'up{job="engram", instance="bad"}', values: 0x90}

      - {series: 'engram_http_requests_total{instance="good", status="200"}', values: 0+9000x90}
      - {series: 'engram_http_requests_total{instance="good", status="500"}', values: 3x90}
      - {series: 'engram_http_requests_total{instance="good", status="503"}', values: 0+9x90}
      - {series: 'engram_http_requests_total{instance="good", status="507"}', values: 3x90}
      - {series: 'engram_http_requests_total{instance="bad", status="200"}', values: 0+9000x90}
      - {series: 'engram_http_requests_total{instance="bad", status="500"}', values: 0+1x90}
      - {series: 'engram_http_requests_total{instance="bad", status="503"}', values: 0+200x90}
      - {series: 'engram_http_requests_total{instance="bad", status="507"}', values: _x75 1x15}

      - series: 'engram_http_request_duration_seconds_bucket{instance="good", route="/recall", le="0.25"}'
        values: 0+995x90
      - series: 'engram_http_request_duration_seconds_bucket{instance="good", route="/recall", le="+Inf"}'
        values: 0+1000x90
      - series: 'engram_http_request_duration_seconds_bucket{instance="good", route="/train", le="+Inf"}'
        values: 0+1000x90
      - series: 'engram_http_request_duration_seconds_bucket{instance="bad", route="/recall", le="0.25"}'
        values: 0+950x90
      - series: 'engram_http_request_duration_seconds_bucket{instance="bad", route="/recall", le="1"}'
        values: 0+1000x90
      - series: 'engram_http_request_duration_seconds_bucket{instance="bad", route="/recall", le="+Inf"}'
        values: 0+1000x90

      - {series: 'engram_replica_lag_seconds{instance="good"}', values: 7x90}
      - {series: 'engram_replica_lag_seconds{instance="bad"}', values: 0+60x90}

      - {series: 'engram_model_memory_limit_bytes{instance="good"}', values: 100x90}
      - {series: 'engram_model_bytes{instance="good", model="a"}', values: 80x90}
      - {series: 'engram_model_memory_limit_bytes{instance="bad"}', values: 100x90}
      - {series: 'engram_model_bytes{instance="bad", model="a"}', values: 50x90}
      - {series: 'engram_model_bytes{instance="bad", model="b"}', values: 45x90}

      - {series: 'engram_model_refit_pending{instance="good"}', values: 0x70 1x20}
      - {series: 'engram_model_refit_pending{instance="bad"}', values: 1x90}

    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="EngramDown", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramDiskFull", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramFailing", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramOverloaded", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramRecallSlow", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramReplicaBehind", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramModelMemoryLow", instance="bad"}', value: 1}
          - {labels: '{alertname="EngramRefitStuck", instance="bad"}', value: 1}
