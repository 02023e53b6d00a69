# Migrations and guards. Pods of a new release exit, and are restarted, until this has run.
apiVersion: batch/v1
kind: Job
metadata:
  name: delenda-setup
spec:
  backoffLimit: 6
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels: { app.kubernetes.io/name: delenda, app.kubernetes.io/component: setup }
    spec:
      restartPolicy: Never
      containers:
        - name: delenda
          args: [setup]
