# A DaemonSet that is updated on chosen nodes first, and then zone by zone. See it: serin plan examples/daemonset.yaml
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: agent
spec:
  workloadRef: { apiVersion: apps/v1, kind: DaemonSet, name: agent, mode: InPlace }
  strategy:
    canary:
      maxUnavailable: 2
      steps:
        - nodeSelector: { pool: canary } # The update waits here unless some nodes have this label.
        - pause: { duration: 10m }
        - setWeight: 50
        - pause: {}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      nodeSelector: { kubernetes.io/os: linux }
      tolerations:
        - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
      containers:
        - name: agent
          image: prom/node-exporter:v1.8.2 # Change anything in the template to start an update.
