{{- $labels := include "serin.labels" (list . "controller") }}
{{- $values := .Values.controller }}
{{- /* The default is here and not in values.yaml, which `helm upgrade --reuse-values` does not read. */}}
{{- $constraints := $values.topologySpreadConstraints }}
{{- if kindIs "invalid" $constraints }}
{{- $constraints = list (dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway") }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels | nindent 8 }}
        {{- with $values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      {{- include "serin.pod" . | nindent 6 }}
      {{- with $constraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ toYaml . | indent 10 | trim }}
          {{- if not (hasKey . "labelSelector") }}
          labelSelector:
            matchLabels:
              {{- $labels | nindent 14 }}
          {{- end }}
        {{- end }}
      {{- end }}
      containers:
        - name: controller
          {{- include "serin.container" (list . $values) | nindent 10 }}
          args:
            - --leader-elect
            - --metricsPort=8090
            - --healthzPort=8080
            {{- with .Values.namespaces }}
            - --namespaced
            - --namespace={{ join "," . }}
            {{- end }}
            {{- if gt (int $values.shards) 1 }}
            - --shards={{ $values.shards }}
            {{- end }}
            {{- with $values.instanceId }}
            - {{ print "--instance-id=" . | quote }}
            {{- end }}
            {{- range $values.args }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8090}
            - {name: healthz, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
            initialDelaySeconds: 30
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: healthz}
            periodSeconds: 5
            timeoutSeconds: 4
      {{- with $values.volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  selector:
    {{- $labels | nindent 4 }}
  ports:
    - {name: metrics, port: 8090, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
