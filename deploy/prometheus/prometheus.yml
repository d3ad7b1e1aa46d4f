# For compose.yaml. The alert rules expect the job to be named engram.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: engram
    authorization:
      credentials_file: /run/secrets/engram_read_key
    static_configs:
      - targets: ["engram:8080"]
