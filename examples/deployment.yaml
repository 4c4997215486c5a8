# A plain Deployment, which one annotation gives a canary. See its next update: serin plan examples/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    serin.dev/canary: 10% 2m, 50% manual # 10% for two minutes, then 50% until someone promotes.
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
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  ports:
    - port: 80
