{{- /* After `helm upgrade --reuse-values`, the values are those of the former chart, which may have had none of these. */}}
{{- $values := .Values.networkPolicy | default dict }}
{{- if $values.enabled }}
{{- if not (and $values.dns $values.apiServer) }}
{{- fail "networkPolicy.dns and networkPolicy.apiServer must each be an egress rule. To get their defaults in an upgrade, pass --reset-then-reuse-values in place of --reuse-values." }}
{{- end }}
{{- if and .Values.monitoring.serviceMonitor (not $values.metricsFrom) }}
{{- fail "The NetworkPolicy would keep Prometheus from the metrics. Name its pods in networkPolicy.metricsFrom." }}
{{- end }}
{{- if and .Values.dashboard.enabled (not $values.dashboardFrom) }}
{{- fail "The NetworkPolicy would keep everybody from the dashboard. Name your ingress controller's pods in networkPolicy.dashboardFrom." }}
{{- end }}
{{- $workloads := list (dict "name" .Release.Name "component" "controller" "port" "metrics" "from" $values.metricsFrom "egress" $values.controllerEgress) }}
{{- if .Values.dashboard.enabled }}
{{- $workloads = append $workloads (dict "name" (print .Release.Name "-dashboard") "component" "dashboard" "port" "http" "from" $values.dashboardFrom "egress" $values.dashboardEgress) }}
{{- end }}
{{- range $workloads }}
{{- $labels := include "serin.labels" (list $ .component) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- $labels | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit everybody. The probes need none, since a pod's own node may always reach it. */}}
  {{- if .from }}
  ingress:
    - ports:
        - {protocol: TCP, port: {{ .port }}}
      from:
        {{- toYaml .from | nindent 8 }}
  {{- end }}
  egress:
    {{- concat (list $values.dns $values.apiServer) (.egress | default list) | toYaml | nindent 4 }}
{{- end }}
{{- end }}
