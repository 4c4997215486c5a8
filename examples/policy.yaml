# A policy that freezes weekends, asks for approval above 10%, and gives a plain Deployment a canary.
# See the Deployment's next update: serin plan examples/policy.yaml
apiVersion: serin.dev/v1alpha1
kind: RolloutPolicy
metadata:
  name: production # It binds everything in its namespace.
spec:
  freezes:
    - { reason: Weekend, schedule: "0 16 * * FRI", duration: 64h, timeZone: Europe/Berlin }
  approval: { groups: [release-managers], aboveWeight: 10 }
  override: { groups: [on-call] }
  strategy:
    canary:
      steps:
        - setWeight: 10
        - pause: { duration: 5m }
        - setWeight: 50
        - pause: { duration: 5m }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 10
  selector:
    matchLabels: { app: orders }
  template:
    metadata:
      labels: { app: orders }
    spec:
      containers:
        - name: orders
          image: nginx:1.27 # Change anything in the template to start an update.
