# `npm run docs` makes the reference page from this file, so each value has a comment of its own.

image:
  # Where the image is, without a tag. In a checkout, build one from the Dockerfile, push it, and name it here.
  repository: serin
  # The image's tag. If it is empty, the chart's appVersion is used.
  tag: ""
  # The image's digest, such as sha256:9f86…. It takes the place of the tag.
  digest: ""
  # The imagePullSecrets of every pod.
  pullSecrets: []

# Run only in these namespaces, with a Role in each. If it is empty, run in all, with a ClusterRole.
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

admissionPolicies:
  # Install the admission policies that keep Kubernetes from updating a workload that Serin releases in place, and that
  # verify the names in approvals. They are cluster-wide, and need Kubernetes 1.30. With null they are installed unless
  # Kubernetes is older, or `namespaces` is set and `crds` is false.
  enabled: null
  # The users that Kubernetes' Deployment, StatefulSet and DaemonSet controllers act as, with and without accounts of their own.
  users:
    - system:serviceaccount:kube-system:deployment-controller
    - system:serviceaccount:kube-system:statefulset-controller
    - system:serviceaccount:kube-system:daemon-set-controller
    - system:kube-controller-manager

serviceAccount:
  # Annotations for the controller's service account, such as the role that lets it ask AWS about load balancers.
  annotations: {}

controller:
  # How many controller pods to run. One leads for each shard, and the others stand by. With fewer replicas than shards,
  # some hold several.
  replicas: 2
  # Among how many active controllers the Rollouts are divided, up to 32.
  shards: 1
  # Run only the Rollouts whose label argo-rollouts.argoproj.io/controller-instance-id has this value. If it is empty, run
  # those without the label.
  instanceId: ""
  snapshots:
    # Let a Rollout's spec.config take snapshots of ConfigMaps. The controller may then get, list, watch, create, patch and
    # delete every ConfigMap wherever it runs Rollouts.
    configMaps: true
    # Let it take snapshots of Secrets, which gives the controller those same rights to every Secret.
    secrets: false
  # More RBAC rules for wherever the controller runs Rollouts, such as for a plugin's kinds.
  rules: []
  # More flags for `serin controller`.
  args: []
  # More environment variables for the controller, such as HTTPS_PROXY.
  env: []
  # More volumes for the controller's pods, such as for plugins or a certificate authority.
  volumes: []
  # Where the controller's container mounts those volumes.
  volumeMounts: []
  # More annotations for the controller's pods.
  podAnnotations: {}
  # More labels for the controller's pods.
  podLabels: {}
  # With null, the controller's pods are spread over nodes where the scheduler can. A list replaces that, and an entry with
  # no labelSelector counts the controller's pods.
  topologySpreadConstraints: null
  # The controller's resource requests and limits.
  resources:
    requests: { cpu: 100m, memory: 256Mi }

dashboard:
  # Run the dashboard, with a Service in front of it.
  enabled: false
  # Where people reach the dashboard, such as https://rollouts.example.com. It is required. Point an Ingress at the Service.
  publicUrl: ""
  # How people sign in: token or oidc.
  auth: token
  # More flags for `serin dashboard`, such as those of OIDC.
  args: []
  # More environment variables for the dashboard.
  env: []
  # More volumes for the dashboard's pod, such as for an OIDC client's secret.
  volumes: []
  # Where the dashboard's container mounts those volumes.
  volumeMounts: []
  # The dashboard's resource requests and limits.
  resources:
    requests: { cpu: 50m, memory: 192Mi }

# The nodeSelector of every pod.
nodeSelector: {}
# The tolerations of every pod.
tolerations: []
# The affinity of every pod.
affinity: {}
# The priority class of every pod.
priorityClassName: ""

networkPolicy:
  # Create a NetworkPolicy for the controller, and one for the dashboard. They allow only what these values name, and the
  # kubelet's probes.
  enabled: false
  # Every pod's egress rule for DNS. Until you give it a `to`, its ports are open to every address. OpenShift's DNS pods
  # listen on 5353.
  dns:
    ports:
      - { protocol: UDP, port: 53 }
      - { protocol: TCP, port: 53 }
      - { protocol: UDP, port: 5353 }
      - { protocol: TCP, port: 5353 }
  # Every pod's egress rule for the API server. Until you give it a `to`, its ports are open to every address.
  # `kubectl get endpointslice kubernetes -n default` shows the addresses and the port.
  apiServer:
    ports:
      - { protocol: TCP, port: 443 }
      - { protocol: TCP, port: 6443 }
  # The peers that may scrape the controller's metrics. If it is empty, nobody may.
  metricsFrom: []
  # The peers that may reach the dashboard. If it is empty, nobody may.
  dashboardFrom: []
  # More egress rules for the controller, such as for metric providers, notification services and a cloud's credentials.
  controllerEgress: []
  # More egress rules for the dashboard, such as for an OIDC issuer.
  dashboardEgress: []

monitoring:
  # Create a ServiceMonitor for the controller's metrics. It needs the Prometheus Operator.
  serviceMonitor: false
  # Create a PrometheusRule with Serin's alerts. It needs the Prometheus Operator.
  alerts: false
  # Create a ConfigMap with a dashboard, which Grafana's sidecar picks up.
  grafanaDashboard: false
  # Labels for the ServiceMonitor and the PrometheusRule, so that your Prometheus selects them.
  labels: {}
