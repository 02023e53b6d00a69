# What every pod shares. It is merged into the Job and both Deployments.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: delenda
          image: delenda
          envFrom:
            - secretRef: { name: delenda-environment }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: config, mountPath: /etc/delenda, readOnly: true }
            - { name: keys, mountPath: /var/lib/delenda/keys, readOnly: true }
            - { name: journal, mountPath: /var/lib/delenda/journal }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: delenda-config }
        - name: keys
          secret:
            secretName: delenda-keys
            defaultMode: 0440
            # Add an item for each signing key after `delenda keys rotate`, and keep the old ones.
            items:
              - { key: secret.key, path: secret.key }
              - { key: 0001.json, path: signing/0001.json }
        - name: journal
          persistentVolumeClaim: { claimName: delenda-journal }
        - name: tmp
          emptyDir: {}
