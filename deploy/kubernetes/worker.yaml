apiVersion: apps/v1
kind: Deployment
metadata:
  name: delenda-worker
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: worker }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: worker }
      containers:
        - name: delenda
          args: [worker, --metrics-host, 0.0.0.0, --metrics-port, "9464"]
          ports:
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: delenda-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: worker }
