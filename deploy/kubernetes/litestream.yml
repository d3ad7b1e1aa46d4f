# For replicate.sh, which explains why Litestream must never checkpoint.
dbs:
  - path: ${ENGRAM_DB}
    checkpoint-interval: 0s
    min-checkpoint-page-count: 2000000000
    truncate-page-n: 2000000000
    replica:
      url: ${REPLICA_URL}
      sync-interval: 1s

snapshot:
  interval: 24h
  retention: 168h

logging:
  level: warn
