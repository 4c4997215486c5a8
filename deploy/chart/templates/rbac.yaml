{{- $name := .Release.Name }}
{{- $labels := include "serin.labels" (list . "controller") }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-home
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argo-rollouts-notification-configmap]
    verbs: [get, list, watch]
  # Those with a namespaceSelector bind other namespaces.
  - apiGroups: [serin.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
  # Names the plugins.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argo-rollouts-config]
    verbs: [get]
  # Metric providers' profiles, and notifications' credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
{{ include "serin.binding" (list . "Role" (print $name "-home") .Release.Namespace) }}
{{- range .Values.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote . }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  {{- include "serin.rules" $ | nindent 2 }}
---
{{ include "serin.binding" (list $ "Role" $name .) }}
{{- end }}
{{- if or (not .Values.namespaces) .Values.clusterAnalysisTemplates .Values.nodes .Values.namespaceLabels }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  {{- if or (not .Values.namespaces) .Values.clusterAnalysisTemplates }}
  - apiGroups: [argoproj.io]
    resources: [clusteranalysistemplates]
    verbs: [get, list, watch]
  {{- end }}
  {{- if or (not .Values.namespaces) .Values.nodes }}
  # A DaemonSet's pods are replaced by their nodes' labels.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  {{- end }}
  {{- if or (not .Values.namespaces) .Values.namespaceLabels }}
  # A RolloutPolicy selects namespaces by their labels.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  {{- end }}
  {{- if not .Values.namespaces }}
  # The controller waits for the CRD of a kind that is not installed.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  {{- include "serin.rules" . | nindent 2 }}
  {{- end }}
---
{{ include "serin.binding" (list . "ClusterRole" $name "") }}
{{- end }}
