# A Rollout that the templates in gateway-api.yaml judge. Its analysis step is the same for every Rollout, since it
# takes the names from the Rollout's own fields.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: catalog
spec:
  replicas: 10
  selector:
    matchLabels: { app: catalog }
  template:
    metadata:
      labels: { app: catalog }
    spec:
      containers:
        - name: catalog
          image: nginx:1.27
          ports:
            - containerPort: 80
  strategy:
    canary:
      stableService: catalog-stable
      canaryService: catalog-canary
      trafficRouting:
        plugins:
          argoproj-labs/gatewayAPI:
            httpRoute: catalog
      steps:
        - setWeight: 20
        - analysis:
            templates: [{ templateName: gateway-api, clusterScope: true }]
            args:
              - { name: namespace, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
              - { name: stable-service, valueFrom: { fieldRef: { fieldPath: spec.strategy.canary.stableService } } }
              - { name: canary-service, valueFrom: { fieldRef: { fieldPath: spec.strategy.canary.canaryService } } }
---
apiVersion: v1
kind: Service
metadata:
  name: catalog-stable
spec:
  selector: { app: catalog }
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: catalog-canary
spec:
  selector: { app: catalog }
  ports:
    - port: 80
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: catalog
spec:
  parentRefs:
    - name: public # Your Gateway.
  rules:
    - backendRefs:
        - { name: catalog-stable, port: 80, weight: 100 }
        - { name: catalog-canary, port: 80, weight: 0 }
