# Name a storage class that many nodes can mount. A journal in S3 needs no volume.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: delenda-journal
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
