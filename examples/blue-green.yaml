# Blue-green: two new pods start behind web-preview, where you can try them. Once someone promotes the Rollout, the rest
# start, and then web moves to them all at once. See it: serin plan examples/blue-green.yaml
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: web
spec:
  replicas: 6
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
    blueGreen:
      activeService: web
      previewService: web-preview
      previewReplicaCount: 2
      autoPromotionEnabled: false
      scaleDownDelaySeconds: 300 # For this long, going back to the old template needs no new pod and no promotion.
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web } # Serin adds the hash of the revision that it should reach.
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: web-preview
spec:
  selector: { app: web }
  ports:
    - port: 80
