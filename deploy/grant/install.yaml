# Made by `npm run manifests`. Edit the chart or the schemas, and not this file.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: serin
  labels:
    app.kubernetes.io/name: serin
    app.kubernetes.io/instance: "serin"
    app.kubernetes.io/component: controller
rules:
  # Only those that serin.dev/canary or a policy stands for are created and deleted.
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [argoproj.io]
    resources: [rollouts/status]
    verbs: [patch]
  - apiGroups: [argoproj.io]
    resources: [analysisruns, experiments]
    verbs: [get, list, watch, create, patch, delete]
  # To own what they create, where the cluster enforces owner references. The admission policy knows a controller by this right.
  - apiGroups: [argoproj.io]
    resources: [rollouts/finalizers, analysisruns/finalizers, experiments/finalizers]
    verbs: [update]
  - apiGroups: [argoproj.io]
    resources: [analysistemplates]
    verbs: [get, list, watch]
  - apiGroups: [serin.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get, list, watch, create, patch, delete]
  # Only an Experiment's are created and deleted.
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  # The crash guard, restarts, and canary and stable metadata. Only a StatefulSet's or DaemonSet's unready pods are deleted.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/eviction, events]
    verbs: [create]
  # workloadRef.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, patch]
  # Deployments in place: their status, and owning the ReplicaSets that Serin creates for them.
  - apiGroups: [apps]
    resources: [deployments/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments/finalizers]
    verbs: [update]
  # StatefulSets and DaemonSets in place.
  - apiGroups: [apps]
    resources: [statefulsets, daemonsets, controllerrevisions]
    verbs: [get, list, watch, patch]
  - apiGroups: [apps]
    resources: [statefulsets/status]
    verbs: [patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [podtemplates]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [list, watch]
  # Analyses. A Secret is read by name, when a measurement needs it.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  # A namespace's own notifications, under --self-service-notification-enabled.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argo-rollouts-notification-configmap]
    verbs: [get, list, watch]
  # spec.config. Originals are read by name, and only Serin's own copies are written.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  # Routers. Only a canary Ingress, a canary Mapping and a TrafficSplit are created and deleted.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tcproutes, tlsroutes]
    verbs: [get, list, watch, patch]
  - apiGroups: [networking.istio.io]
    resources: [virtualservices, destinationrules]
    verbs: [get, list, watch, patch]
  - apiGroups: [traefik.io, traefik.containo.us]
    resources: [traefikservices]
    verbs: [get, list, watch, patch]
  - apiGroups: [split.smi-spec.io]
    resources: [trafficsplits]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [getambassador.io]
    resources: [mappings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apisix.apache.org]
    resources: [apisixroutes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [route.openshift.io]
    resources: [routes]
    verbs: [get, list, watch, patch]
  - apiGroups: [projectcontour.io]
    resources: [httpproxies]
    verbs: [get, list, watch, patch]
  - apiGroups: [consul.hashicorp.com]
    resources: [servicesplitters, serviceresolvers]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: serin
  labels:
    app.kubernetes.io/name: serin
    app.kubernetes.io/instance: "serin"
    app.kubernetes.io/component: controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: serin
subjects:
  - kind: ServiceAccount
    name: serin
    namespace: "argo-rollouts"
