{{/* Takes (list $ COMPONENT). */}}
{{- define "serin.labels" -}}
app.kubernetes.io/name: serin
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* What every pod has. It meets the Pod Security standard "restricted". */}}
{{- define "serin.pod" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- $optional := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- range $field, $value := set $optional "imagePullSecrets" .Values.image.pullSecrets }}
{{- if $value }}
{{ toYaml (dict $field $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. Takes (list $ VALUES). */}}
{{- define "serin.container" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
{{- $version := print ":" ($image.tag | default $root.Chart.AppVersion) -}}
{{- with $image.digest }}{{ $version = print "@" . }}{{ end -}}
image: {{ print $image.repository $version | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- range $field, $value := pick (last .) "env" "resources" "volumeMounts" }}
{{- if $value }}
{{ toYaml (dict $field $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Binds the controller's account to a role of the same name. Takes (list $ KIND NAME NAMESPACE). */}}
{{- define "serin.binding" -}}
{{- $root := first . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ index . 1 }}Binding
metadata:
  name: {{ index . 2 }}
  {{- with index . 3 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "serin.labels" (list $root "controller") | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ index . 1 }}
  name: {{ index . 2 }}
subjects:
  - kind: ServiceAccount
    name: {{ $root.Release.Name }}
    namespace: {{ quote $root.Release.Namespace }}
{{- end }}

{{/* Puts a policy in force wherever the controller runs. Takes (list $ NAME). */}}
{{- define "serin.policyBinding" -}}
{{- $root := first . -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $root.Release.Name }}-{{ last . }}
  labels:
    {{- include "serin.labels" (list $root "controller") | nindent 4 }}
spec:
  policyName: {{ $root.Release.Name }}-{{ last . }}
  validationActions: [Deny]
  {{- with $root.Values.namespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
  {{- end }}
{{- end }}
