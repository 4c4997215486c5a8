image:
  # Where the image is, without a tag. In a checkout, build one from the Dockerfile, push it, and name it here.
  repository: serin
  # Default: the chart's appVersion.
  tag: ""
  # Such as sha256:9f86…. It takes the place of the tag.
  digest: ""
  pullSecrets: []

# Run only in these namespaces, with a Role in each. Empty: in all, with a ClusterRole.
namespaces: []
# With `namespaces`, also grant reading ClusterAnalysisTemplates, which takes a ClusterRole.
clusterAnalysisTemplates: false
# With `namespaces`, also grant reading Nodes, which releasing a DaemonSet needs, and which takes a ClusterRole too.
nodes: false
# With `namespaces`, also grant reading Namespaces, for a RolloutPolicy that selects them by a label other than their name.
namespaceLabels: false
# Install and upgrade the CRDs. Uninstalling leaves them, since deleting one deletes every Rollout and its pods.
crds: true
# Add Rollouts' kinds to Kubernetes' own view, edit and admin roles.
aggregateRoles: true

# They keep Kubernetes from updating a workload that Serin releases in place, and verify the names in approvals.
# They are cluster-wide, and need Kubernetes 1.30.
admissionPolicies:
  # Default: true, unless Kubernetes is older, or `namespaces` is set and `crds` is false.
  enabled: null
  # Who Kubernetes' Deployment, StatefulSet and DaemonSet controllers are, with and without accounts of their own.
  users:
    - system:serviceaccount:kube-system:deployment-controller
    - system:serviceaccount:kube-system:statefulset-controller
    - system:serviceaccount:kube-system:daemon-set-controller
    - system:kube-controller-manager

serviceAccount:
  # Such as the role that lets the controller ask AWS about load balancers.
  annotations: {}

controller:
  # One leads for each shard, and the others stand by. With fewer replicas than shards, some hold several.
  replicas: 2
  # Into how many shares the Rollouts are divided, up to 32.
  shards: 1
  instanceId: ""
  # What a Rollout's spec.config may take snapshots of. Each lets the controller get, list, watch, create, patch and delete
  # every object of that kind wherever it runs Rollouts.
  snapshots:
    configMaps: true
    secrets: false
  # More RBAC rules for wherever it runs Rollouts, such as for a plugin's kinds.
  rules: []
  # More flags of `serin controller`.
  args: []
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  # Default: over nodes, where the scheduler can. A list replaces that. One with no labelSelector counts the controller's pods.
  topologySpreadConstraints: null
  resources:
    requests: { cpu: 100m, memory: 256Mi }

dashboard:
  enabled: false
  # Required: where people reach it, such as https://rollouts.example.com. Point an Ingress at its Service.
  publicUrl: ""
  # token or oidc.
  auth: token
  # More flags of `serin dashboard`, such as those of OIDC.
  args: []
  env: []
  volumes: []
  volumeMounts: []
  resources:
    requests: { cpu: 50m, memory: 192Mi }

# For every pod.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# A NetworkPolicy for the controller, and one for the dashboard. They allow only what is named here, and the kubelet's probes.
networkPolicy:
  enabled: false
  # Two egress rules that every pod has. Until you give them a `to`, their ports are open to every address.
  dns:
    # OpenShift's DNS pods listen on 5353.
    ports:
      - { protocol: UDP, port: 53 }
      - { protocol: TCP, port: 53 }
      - { protocol: UDP, port: 5353 }
      - { protocol: TCP, port: 5353 }
  apiServer:
    # `kubectl get endpointslice kubernetes -n default` shows its addresses and its port.
    ports:
      - { protocol: TCP, port: 443 }
      - { protocol: TCP, port: 6443 }
  # The peers that may scrape the controller's metrics, and those that may reach the dashboard. Empty: nobody.
  metricsFrom: []
  dashboardFrom: []
  # More egress rules: for metric providers, notification services and a cloud's credentials, and for an OIDC issuer.
  controllerEgress: []
  dashboardEgress: []

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar picks up.
  grafanaDashboard: false
  # For the ServiceMonitor and the PrometheusRule, so that your Prometheus selects them.
  labels: {}
