# Exactly one new pod starts first and fills a shared cache, whatever spec.replicas and maxSurge are. `setWeight: 1`
# would start four here. Argo Rollouts refuses setCanaryScale without a router; Serin does not need one.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: catalog
spec:
  replicas: 400
  selector:
    matchLabels: { app: catalog }
  template:
    metadata:
      labels: { app: catalog }
    spec:
      containers:
        - name: catalog
          image: nginx:1.27
  strategy:
    canary:
      maxSurge: 25%
      maxUnavailable: 0
      steps:
        - setCanaryScale: { replicas: 1 }
        - pause: { duration: 5m } # The cache fills.
        - setWeight: 10 # Without a router, the next setWeight ends the pin.
        - pause: {}
