apiVersion: apps/v1
kind: Deployment
metadata:
  name: engram-router
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/component: router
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
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nginx
          image: nginx
          command: [sh, /etc/engram/router.sh]
          ports:
            - {name: http, containerPort: 8080}
          volumeMounts:
            - {name: scratch, mountPath: /run/engram}
            - {name: config, mountPath: /etc/engram}
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {memory: 2Gi} # the headers and bodies that nginx.conf lets it hold
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
          lifecycle:
            preStop: {sleep: {seconds: 5}} # until the Service has forgotten the pod
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 16Mi}
        - name: config
          configMap: {name: engram-router}
---
# What clients call.
apiVersion: v1
kind: Service
metadata:
  name: engram
spec:
  selector:
    app.kubernetes.io/component: router
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: engram-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
