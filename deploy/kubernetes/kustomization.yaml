# One writer, copied to object storage by Litestream; replicas that follow the copy; nginx in front.
# Needs Kubernetes 1.30 or later. docs/operations.md says what to fill in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - writer.yaml
  - replicas.yaml
  - router.yaml

labels:
  - pairs:
      app.kubernetes.io/name: engram
    includeSelectors: true

images:
  - name: engram
    newName: engram # where you pushed the image
    newTag: 0.3.0
  - name: litestream/litestream
    newTag: 0.5.10
  - name: nginx
    newTag: stable

# The daemon refuses an empty key, so nothing serves until these are filled in.
secretGenerator:
  - name: engram-keys
    literals:
      - ENGRAM_API_KEY=
      - ENGRAM_READ_KEY=
  - name: engram-storage
    literals:
      - REPLICA_URL=
      - LITESTREAM_ACCESS_KEY_ID=
      - LITESTREAM_SECRET_ACCESS_KEY=

configMapGenerator:
  - name: engram-settings
    literals:
      - ENGRAM_DB=/data/engram.db
      - ENGRAM_LOG_FORMAT=json
      - ENGRAM_MODEL_MEMORY=1024
      # In place of a CPU limit, which would stop recall whenever a fit had spent the quota.
      - ENGRAM_WORKERS=2
  - name: engram-litestream
    files: [litestream.yml, restore.sh, replicate.sh, follow.sh]
  - name: engram-router
    files: [nginx.conf, router.sh]
