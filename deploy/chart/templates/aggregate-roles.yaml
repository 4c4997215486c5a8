{{- if .Values.aggregateRoles }}
{{- range list "view" "edit" "admin" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-aggregate-to-{{ . }}
  labels:
    {{- include "serin.labels" (list $ "aggregate-role") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
rules:
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, rollouts/status, analysisruns, analysistemplates, clusteranalysistemplates, experiments]
    verbs: [get, list, watch]
  # Policies bind the people who have these roles, so none of the three may write one.
  - apiGroups: [serin.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
  {{- if ne . "view" }}
  - apiGroups: [argoproj.io]
    resources: [rollouts, analysisruns, analysistemplates, clusteranalysistemplates, experiments]
    verbs: [create, update, patch, delete, deletecollection]
  # Promoting, aborting, retrying and approving are writes to the status.
  - apiGroups: [argoproj.io]
    resources: [rollouts/scale, rollouts/status]
    verbs: [update, patch]
  {{- end }}
{{- end }}
{{- end }}
