# A StatefulSet, which one annotation gives a canary. See its next update: serin plan examples/statefulset.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache
  annotations:
    serin.dev/canary: 20% 10m, 60% manual # One pod for ten minutes, then three until someone promotes.
spec:
  replicas: 5
  serviceName: cache
  selector:
    matchLabels: { app: cache }
  template:
    metadata:
      labels: { app: cache }
    spec:
      containers:
        - name: cache
          image: redis:7.4 # Change anything in the template to start an update.
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 1Gi } }
---
apiVersion: v1
kind: Service
metadata:
  name: cache
spec:
  clusterIP: None
  selector: { app: cache }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cache
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: cache }
