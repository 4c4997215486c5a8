# A canary with no router: one Service spreads requests over all pods, so the canary's share of the pods is its share
# of the traffic. See what that means at other sizes: serin plan examples/basic-canary.yaml --replicas 3
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: web
spec:
  replicas: 10
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: nginx:1.27 # Change anything in the template to start an update.
          ports:
            - containerPort: 80
  strategy:
    canary:
      maxSurge: 25%
      maxUnavailable: 0
      steps:
        - setWeight: 10
        - pause: {} # Until someone promotes the Rollout.
        - setWeight: 50
        - pause: { duration: 10m }
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  ports:
    - port: 80
