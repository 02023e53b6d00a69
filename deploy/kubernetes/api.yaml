apiVersion: apps/v1
kind: Deployment
metadata:
  name: delenda-api
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: api }
    spec:
      containers:
        - name: delenda
          args: [serve, --host, 0.0.0.0, --port, "8080"]
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          lifecycle:
            # Calls keep arriving until the Service has dropped this pod.
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: v1
kind: Service
metadata:
  name: delenda-api
spec:
  selector: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: delenda-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: api }
