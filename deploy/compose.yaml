# One daemon with a volume, and Prometheus to watch it. Put both keys in deploy/.env, then:
#
#   docker compose -f deploy/compose.yaml up -d
name: engram

services:
  engram:
    build: ..
    image: engram
    pull_policy: build
    environment:
      ENGRAM_API_KEY: ${ENGRAM_API_KEY:?give a key, such as openssl rand -hex 32 prints}
      ENGRAM_READ_KEY: ${ENGRAM_READ_KEY:?give a second key, for Prometheus and other readers}
    ports:
      - ${ENGRAM_PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 2m

  prometheus:
    image: prom/prometheus:v2.53.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    secrets: [engram_read_key]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
  metrics:

secrets:
  engram_read_key:
    environment: ENGRAM_READ_KEY
