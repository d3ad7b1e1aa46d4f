apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: engram-writer
spec:
  replicas: 1 # never more: two writers would spoil the copy in object storage
  serviceName: engram-writer
  selector:
    matchLabels: &labels
      app.kubernetes.io/component: writer
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: restore
          image: litestream/litestream
          command: [sh, /etc/engram/restore.sh]
          envFrom: &litestream-settings
            - configMapRef: {name: engram-settings}
            - secretRef: {name: engram-storage}
          volumeMounts: &litestream-mounts
            - {name: data, mountPath: /data}
            - {name: litestream, mountPath: /etc/engram}
          resources: &litestream-resources
            requests: {cpu: 100m, memory: 128Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
        # A sidecar stops after the daemon, and so sends its last changes.
        - name: replicate
          restartPolicy: Always
          image: litestream/litestream
          command: [sh, /etc/engram/replicate.sh]
          envFrom: *litestream-settings
          volumeMounts: *litestream-mounts
          resources: *litestream-resources
          securityContext: *confined
      containers:
        - name: engramd
          image: engram
          args: [--heartbeat=5]
          envFrom:
            - configMapRef: {name: engram-settings}
            - secretRef: {name: engram-keys}
          ports:
            - {name: http, containerPort: 8080}
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          securityContext: *confined
      volumes:
        - name: litestream
          configMap: {name: engram-litestream}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce] # of a block device, never a network file system
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: engram-writer
spec:
  selector:
    app.kubernetes.io/component: writer
  ports:
    - {name: http, port: 8080, targetPort: http}
