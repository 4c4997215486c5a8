# A ConfigMap that is part of the revision: a change to it runs the steps, and an abort takes it back.
# Change a copy of this file, and see what would differ: serin plan copy.yaml --from examples/configuration.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  LOG_LEVEL: info
  TIMEOUT: 5s
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: web
spec:
  replicas: 8
  config:
    configMaps: Snapshot
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: nginx:1.27
          envFrom:
            - configMapRef: { name: web }
  strategy:
    canary:
      steps:
        - setWeight: 25
        - pause: {}
