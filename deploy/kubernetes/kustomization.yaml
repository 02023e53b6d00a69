# PostgreSQL, Temporal and the two Secrets are yours to provide. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: delenda

resources:
  - journal.yaml
  - setup.yaml
  - worker.yaml
  - api.yaml

patches:
  - path: pod.yaml
    target:
      kind: Deployment|Job

configMapGenerator:
  - name: delenda-config
    files: [delenda.toml]

images:
  - name: delenda
    newName: registry.example.com/delenda
    newTag: 0.2.0
