{{- $wanted := .Values.admissionPolicies.enabled }}
{{- if kindIs "invalid" $wanted }}
{{- /* Whoever keeps the chart from making anything cluster-wide has asked for no CRDs either. */}}
{{- $wanted = and (or .Values.crds (not .Values.namespaces)) (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- end }}
{{- if $wanted }}
{{- $controller := printf "request.userInfo.username in %s" (toJson .Values.admissionPolicies.users) }}
{{- /* Serin and Argo Rollouts have this right, and the edit and admin roles do not. */}}
{{- $mayControl := "authorizer.group('argoproj.io').resource('rollouts').subresource('finalizers').namespace(request.namespace).name(request.name).check('update').allowed()" }}
{{- $probe := "request.dryRun && object != null && object.metadata.?annotations['serin.dev/probe'].hasValue()" }}
# Keeps Kubernetes' Deployment controller from starting or moving an update that Serin releases in place. Like the next policy it
# reads only the object itself, so nothing that is missing or broken can make it hold up another Deployment.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-replicasets
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [replicasets]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: deployment-controller-or-probe
      expression: >-
        {{ $controller }} ||
        ({{ $probe }})
  validations:
    - expression: >-
        !({{ $probe }})
      message: This policy is in force, which is all that serin.dev/probe asks
    # A new ReplicaSet has the Deployment's annotations. Until Serin has marked it, revision 1 is a first install, which may go ahead.
    - expression: >-
        request.operation != 'CREATE' ||
        (!object.metadata.?annotations['serin.dev/rollout'].hasValue() &&
        (!object.metadata.?annotations['serin.dev/canary'].hasValue() ||
        object.metadata.?annotations['deployment.kubernetes.io/revision'].orValue('') == '1'))
      message: Serin releases this Deployment in steps and creates the ReplicaSet itself, so this is expected; see `serin status deployment/NAME`
    # While the stable has every pod it may follow the Deployment's replicas, so autoscalers work even when Serin is down.
    - expression: >-
        request.operation != 'UPDATE' ||
        !oldObject.metadata.?labels['serin.dev/revision'].hasValue() ||
        (object.spec.replicas == oldObject.spec.replicas &&
        object.metadata.?annotations['deployment.kubernetes.io/desired-replicas'] ==
        oldObject.metadata.?annotations['deployment.kubernetes.io/desired-replicas']) ||
        (oldObject.metadata.?labels['serin.dev/stable'].orValue('') == 'scalable' &&
        object.metadata.?annotations['deployment.kubernetes.io/desired-replicas'].orValue('') == string(object.spec.replicas))
      message: Serin sizes this ReplicaSet
    # The annotation can come with a template that an old ReplicaSet has. Kubernetes then copies it there, with a new revision.
    - expression: >-
        request.operation != 'UPDATE' ||
        oldObject.metadata.?labels['serin.dev/revision'].hasValue() ||
        object.metadata.?annotations['serin.dev/canary'] == oldObject.metadata.?annotations['serin.dev/canary'] ||
        object.metadata.?annotations['deployment.kubernetes.io/revision'] ==
        oldObject.metadata.?annotations['deployment.kubernetes.io/revision']
      message: Serin releases this Deployment in steps, also when it returns to an earlier template
    # Where controllers share one account, the garbage collector has it too. That one names a propagation policy.
    - expression: >-
        request.operation != 'DELETE' ||
        !oldObject.metadata.?labels['serin.dev/stable'].hasValue() ||
        request.options.?propagationPolicy.hasValue()
      message: Serin needs the stable ReplicaSet to return to
---
{{ include "serin.policyBinding" (list . "replicasets") }}
---
# While an update is open or aborted, Kubernetes would report a pause as a timeout, so Serin writes the status.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-deployment-status
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments/status]
        operations: [UPDATE]
  matchConditions:
    - name: deployment-controller-or-probe
      expression: >-
        {{ $controller }} ||
        ({{ $probe }})
  validations:
    - expression: >-
        !({{ $probe }})
      message: This policy is in force, which is all that serin.dev/probe asks
    # Kubernetes sets the Deployment's revision annotation through this subresource too, and may go on doing so.
    - expression: >-
        !oldObject.?status.?conditions.orValue([]).exists(each, each.type == 'serin.dev/Held') || object.status == oldObject.status
      message: Serin writes this status while an update is open or aborted
---
{{ include "serin.policyBinding" (list . "deployment-status") }}
---
# Under Recreate, Kubernetes would stop every pod before it met the first policy. Under OnDelete, the next policy would stop a
# StatefulSet's controller for good. So the annotation is refused with either when it is applied.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-recreate
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: annotated
      expression: object.metadata.?annotations['serin.dev/canary'].hasValue()
  validations:
    - expression: >-
        object.spec.?strategy.?type.orValue('') != 'Recreate' ||
        (oldObject != null && oldObject.spec.strategy.type == 'Recreate' && oldObject.metadata.?annotations['serin.dev/canary'].hasValue())
      message: The strategy Recreate never runs two revisions at once, as serin.dev/canary must; use RollingUpdate, or remove the annotation
    - expression: >-
        object.spec.?updateStrategy.?type.orValue('') != 'OnDelete' ||
        (oldObject != null && oldObject.spec.updateStrategy.type == 'OnDelete' && oldObject.metadata.?annotations['serin.dev/canary'].hasValue())
      message: The update strategy OnDelete allows no partition, which serin.dev/canary needs; use RollingUpdate, or remove the annotation
---
{{ include "serin.policyBinding" (list . "recreate") }}
---
# Serin holds a StatefulSet by its partition and a DaemonSet by OnDelete. An apply can undo either, and this then keeps
# Kubernetes from replacing any pod. It also leaves each replacement to Serin's evictions, which obey disruption budgets.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-replacements
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [DELETE]
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [controllerrevisions]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: workload-controller-or-probe
      expression: >-
        {{ $controller }} ||
        ({{ $probe }})
  validations:
    - expression: >-
        !({{ $probe }})
      message: This policy is in force, which is all that serin.dev/probe asks
    # Where controllers share one account, the garbage collector names a propagation policy, and those that clear a node set a condition.
    - expression: >-
        request.operation != 'DELETE' ||
        !oldObject.metadata.?labels['serin.dev/keep'].hasValue() ||
        request.options.?propagationPolicy.hasValue() ||
        oldObject.metadata.?deletionTimestamp.hasValue() ||
        oldObject.?status.?phase.orValue('') in ['Failed', 'Succeeded'] ||
        oldObject.?status.?conditions.orValue([]).exists(each, each.type == 'DisruptionTarget' && each.status == 'True')
      message: Serin releases this workload in steps, and says when this may go; see `serin status`
    # A new ControllerRevision has its workload's annotations. Revision 1 is a first install, which may go ahead.
    - expression: >-
        request.operation != 'CREATE' ||
        !object.metadata.?annotations['serin.dev/canary'].hasValue() ||
        object.metadata.?annotations['serin.dev/rollout'].hasValue() ||
        object.revision == 1
      message: This template waits until Serin has adopted its workload, which serin.dev/canary asks for
---
{{ include "serin.policyBinding" (list . "replacements") }}
---
# Once every pod is updated, Kubernetes would make their revision the current one, and no abort could bring the stable back.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-statefulset-status
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [statefulsets/status]
        operations: [UPDATE]
  matchConditions:
    - name: workload-controller-or-probe
      expression: >-
        {{ $controller }} ||
        ({{ $probe }})
  validations:
    - expression: >-
        !({{ $probe }})
      message: This policy is in force, which is all that serin.dev/probe asks
    - expression: >-
        !oldObject.metadata.?annotations['serin.dev/rollout'].hasValue() ||
        oldObject.status.?currentRevision.orValue('') == '' ||
        oldObject.status.?currentRevision == object.status.?currentRevision
      message: Serin changes the current revision, when it promotes one
---
{{ include "serin.policyBinding" (list . "statefulset-status") }}
---
# People give commands by writing a Rollout's status. This keeps them from writing another person's name there, or from making a
# revision the stable one. It fails closed, since an error that could be provoked would otherwise be a way past it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-rollout-status
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        resources: [rollouts/status]
        operations: [UPDATE]
  variables:
    - name: before
      expression: dyn(oldObject).?status.orValue({})
    - name: after
      expression: dyn(object).?status.orValue({})
    - name: recordBefore
      expression: variables.before.?serin.orValue({})
    - name: recordAfter
      expression: variables.after.?serin.orValue({})
    - name: requestsBefore
      expression: variables.recordBefore.?requests.orValue([])
    - name: requestsAfter
      expression: variables.recordAfter.?requests.orValue([])
    - name: ofCommands
      expression: "['requests', 'promotedAt', 'guard']"
  validations:
    - expression: >-
        !(request.dryRun && variables.after.?message.orValue('') == 'serin.dev/probe')
      message: This policy is in force, which is all that serin.dev/probe asks
    - expression: >-
        variables.requestsAfter.all(each, each in variables.requestsBefore ||
        (each.user == request.userInfo.username && each.?groups.orValue([]).all(group, group in request.userInfo.groups)))
      message: A request in status.serin.requests must have the caller's own name, and only groups that the caller is in
      reason: Forbidden
    - expression: >-
        (['stableRS', 'currentPodHash', 'collisionCount'].all(field, variables.before[?field] == variables.after[?field]) &&
        variables.before.?canary.?stablePingPong == variables.after.?canary.?stablePingPong &&
        variables.requestsBefore.all(each, each in variables.requestsAfter) &&
        variables.recordBefore.all(field, field in variables.ofCommands || field in variables.recordAfter) &&
        variables.recordAfter.all(field, field in variables.ofCommands || variables.recordBefore[?field] == variables.recordAfter[?field])) ||
        {{ $mayControl }}
      message: Only a controller may change which revision is the stable or the current one, or status.serin
      reason: Forbidden
---
{{ include "serin.policyBinding" (list . "rollout-status") }}
---
# A Rollout that is created over orphaned ReplicaSets chooses, by its selector and its strategy, which of them get requests.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-rollout-orphans
  labels:
    {{- include "serin.labels" (list . "controller") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        resources: [rollouts]
        operations: [DELETE]
  matchConditions:
    - name: bound-by-a-rollout-policy
      expression: dyn(oldObject).?status.?serin.?policy.?bindings.hasValue()
  validations:
    - expression: >-
        (request.options.?propagationPolicy.orValue('') != 'Orphan' && !request.options.?orphanDependents.orValue(false) &&
        !('orphan' in oldObject.metadata.?finalizers.orValue([]))) ||
        {{ $mayControl }}
      message: A RolloutPolicy binds this Rollout, so its ReplicaSets must go with it; ask an administrator to delete it with --cascade=orphan
      reason: Forbidden
---
{{ include "serin.policyBinding" (list . "rollout-orphans") }}
{{- end }}
