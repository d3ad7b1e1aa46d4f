apiVersion: apps/v1
kind: Deployment
metadata:
  name: engram-replicas
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/component: replica
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      initContainers:
        - name: follow
          restartPolicy: Always
          image: litestream/litestream
          command: [sh, /etc/engram/follow.sh]
          envFrom:
            - configMapRef: {name: engram-settings}
            - secretRef: {name: engram-storage}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: litestream, mountPath: /etc/engram}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          # Holds the daemon back until there is a whole copy.
          startupProbe:
            exec: {command: [test, -e, /data/engram.db]}
            periodSeconds: 1
            failureThreshold: 1800
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      containers:
        - name: engramd
          image: engram
          args: [--read-only, "--writer-url=http://engram-writer:8080"]
          envFrom:
            - configMapRef: {name: engram-settings}
            - secretRef: {name: engram-keys}
          ports:
            - {name: http, containerPort: 8080}
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 3Gi}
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
          lifecycle:
            preStop: {sleep: {seconds: 5}} # until the Service has forgotten the pod
          securityContext: *confined
      volumes:
        - name: data
          emptyDir: {}
        - name: litestream
          configMap: {name: engram-litestream}
---
apiVersion: v1
kind: Service
metadata:
  name: engram-replicas
spec:
  selector:
    app.kubernetes.io/component: replica
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Its name stands for the address of every replica.
apiVersion: v1
kind: Service
metadata:
  name: engram-replica-pods
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/component: replica
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: engram-replicas
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: engram-replicas}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: ContainerResource
      containerResource:
        container: engramd
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: engram-replicas
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: replica
