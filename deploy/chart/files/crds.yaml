# Made by `npm run manifests`. Edit the chart or the schemas, and not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    singular: rollout
    shortNames:
      - ro
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.HPAReplicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - name: Desired
          type: integer
          jsonPath: .spec.replicas
          description: The pods asked for
        - name: Current
          type: integer
          jsonPath: .status.replicas
          description: The pods of all revisions
        - name: Up-to-date
          type: integer
          jsonPath: .status.updatedReplicas
          description: The pods of the current revision
        - name: Available
          type: integer
          jsonPath: .status.availableReplicas
          description: The pods that have been ready for minReadySeconds
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Runs pods as a Deployment does, and moves traffic to each new version in controlled steps.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: The pods to run, and how to update them.
              x-kubernetes-validations:
                - rule: "(has(self.workloadRef) && has(self.workloadRef.mode) && has(self.workloadRef.kind) ? self.workloadRef.kind : '') == (has(oldSelf.workloadRef) && has(oldSelf.workloadRef.mode) && has(oldSelf.workloadRef.kind) ? oldSelf.workloadRef.kind : '') && (has(self.workloadRef) && has(self.workloadRef.mode) && has(self.workloadRef.name) ? self.workloadRef.name : '') == (has(oldSelf.workloadRef) && has(oldSelf.workloadRef.mode) && has(oldSelf.workloadRef.name) ? oldSelf.workloadRef.name : '')"
                  message: workloadRef.mode, and the kind and name of a workload in place, cannot be changed; run `serin eject`, and apply this again
              properties:
                replicas:
                  description: "How many pods to run. Default: 1, or with workloadRef the workload's."
                  type: integer
                  format: int32
                selector:
                  description: Selects the Rollout's pods, as in a Deployment. It must match the template's labels, and cannot be changed. It is required unless workloadRef supplies it.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: .spec.selector is immutable
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      description: Labels that a pod must have, with these values.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Further tests, all of which a pod must pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: The label to test.
                          operator:
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            description: The values for In and NotIn. Leave it out for the other operators.
                            type: array
                            items:
                              type: string
                template:
                  description: The pods to run, as in a Deployment. Any change to it starts an update. It is required unless workloadRef is set.
                  type: object
                  properties:
                    metadata:
                      description: The pods' labels and annotations.
                      type: object
                      properties:
                        labels:
                          description: The pods' labels.
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          description: The pods' annotations.
                          type: object
                          additionalProperties:
                            type: string
                      x-kubernetes-preserve-unknown-fields: true
                    spec:
                      description: "A pod spec, as in a Deployment: see `kubectl explain pod.spec`."
                      type: object
                      properties:
                        containers:
                          description: As in a pod spec.
                          type: array
                          nullable: true
                          items:
                            description: As in a pod spec.
                            type: object
                            nullable: true
                            properties:
                              resources:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  limits:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                  requests:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                x-kubernetes-preserve-unknown-fields: true
                              env:
                                description: As in a pod spec.
                                type: array
                                nullable: true
                                items:
                                  description: As in a pod spec.
                                  type: object
                                  nullable: true
                                  properties:
                                    valueFrom:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        resourceFieldRef:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          properties:
                                            divisor:
                                              description: A quantity, such as 500m or 128Mi.
                                              x-kubernetes-preserve-unknown-fields: true
                                              nullable: true
                                              minLength: 1
                                              pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-preserve-unknown-fields: true
                        initContainers:
                          description: As in a pod spec.
                          type: array
                          nullable: true
                          items:
                            description: As in a pod spec.
                            type: object
                            nullable: true
                            properties:
                              resources:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  limits:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                  requests:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                x-kubernetes-preserve-unknown-fields: true
                              env:
                                description: As in a pod spec.
                                type: array
                                nullable: true
                                items:
                                  description: As in a pod spec.
                                  type: object
                                  nullable: true
                                  properties:
                                    valueFrom:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        resourceFieldRef:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          properties:
                                            divisor:
                                              description: A quantity, such as 500m or 128Mi.
                                              x-kubernetes-preserve-unknown-fields: true
                                              nullable: true
                                              minLength: 1
                                              pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-preserve-unknown-fields: true
                        resources:
                          description: As in a pod spec.
                          type: object
                          nullable: true
                          properties:
                            limits:
                              description: As in a pod spec.
                              type: object
                              nullable: true
                              additionalProperties:
                                description: A quantity, such as 500m or 128Mi.
                                x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                minLength: 1
                                pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                            requests:
                              description: As in a pod spec.
                              type: object
                              nullable: true
                              additionalProperties:
                                description: A quantity, such as 500m or 128Mi.
                                x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                minLength: 1
                                pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                          x-kubernetes-preserve-unknown-fields: true
                        overhead:
                          description: As in a pod spec.
                          type: object
                          nullable: true
                          additionalProperties:
                            description: A quantity, such as 500m or 128Mi.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                            minLength: 1
                            pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                        volumes:
                          description: As in a pod spec.
                          type: array
                          nullable: true
                          items:
                            description: As in a pod spec.
                            type: object
                            nullable: true
                            properties:
                              emptyDir:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  sizeLimit:
                                    description: A quantity, such as 500m or 128Mi.
                                    x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    minLength: 1
                                    pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                x-kubernetes-preserve-unknown-fields: true
                              ephemeral:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  volumeClaimTemplate:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    properties:
                                      spec:
                                        description: As in a pod spec.
                                        type: object
                                        nullable: true
                                        properties:
                                          resources:
                                            description: As in a pod spec.
                                            type: object
                                            nullable: true
                                            properties:
                                              limits:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                additionalProperties:
                                                  description: A quantity, such as 500m or 128Mi.
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  nullable: true
                                                  minLength: 1
                                                  pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                              requests:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                additionalProperties:
                                                  description: A quantity, such as 500m or 128Mi.
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  nullable: true
                                                  minLength: 1
                                                  pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-preserve-unknown-fields: true
                              downwardAPI:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  items:
                                    description: As in a pod spec.
                                    type: array
                                    nullable: true
                                    items:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        resourceFieldRef:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          properties:
                                            divisor:
                                              description: A quantity, such as 500m or 128Mi.
                                              x-kubernetes-preserve-unknown-fields: true
                                              nullable: true
                                              minLength: 1
                                              pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-preserve-unknown-fields: true
                              projected:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  sources:
                                    description: As in a pod spec.
                                    type: array
                                    nullable: true
                                    items:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        downwardAPI:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          properties:
                                            items:
                                              description: As in a pod spec.
                                              type: array
                                              nullable: true
                                              items:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                properties:
                                                  resourceFieldRef:
                                                    description: As in a pod spec.
                                                    type: object
                                                    nullable: true
                                                    properties:
                                                      divisor:
                                                        description: A quantity, such as 500m or 128Mi.
                                                        x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                        minLength: 1
                                                        pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                    x-kubernetes-preserve-unknown-fields: true
                                                x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-preserve-unknown-fields: true
                workloadRef:
                  description: Takes the pod template from another workload, in place of template.
                  type: object
                  properties:
                    apiVersion:
                      description: The workload's API version, such as apps/v1.
                      type: string
                    kind:
                      description: "The workload's kind: Deployment, ReplicaSet or PodTemplate, or with mode InPlace a Deployment, StatefulSet or DaemonSet."
                      type: string
                    name:
                      description: The workload's name.
                      type: string
                    scaleDown:
                      description: "When the workload gives up its own pods: never, onsuccess (once the Rollout is Healthy) or progressively (as the Rollout's pods become available). Default: never."
                      type: string
                    mode:
                      description: With InPlace, the Rollout releases the pods of a Deployment, StatefulSet or DaemonSet, and has none itself. Serin only.
                      type: string
                      enum:
                        - InPlace
                    onAbort:
                      description: "With Restore, an abort returns a StatefulSet's or DaemonSet's updated pods to the stable revision. With Hold, it leaves them. Default: Restore. Serin only."
                      type: string
                      enum:
                        - Restore
                        - Hold
                strategy:
                  description: How an update proceeds. Exactly one of canary and blueGreen is required.
                  type: object
                  properties:
                    canary:
                      description: "Moves to the new pods in steps. With no steps, as in `canary: {}`, it is a rolling update."
                      type: object
                      properties:
                        steps:
                          description: What an update does, in order, with one action in each step. There can be up to 1,000.
                          type: array
                          items:
                            type: object
                            properties:
                              setWeight:
                                description: Sets the canary's part of the traffic or, without trafficRouting, of the pods. It goes from 0 to 100, or to maxTrafficWeight.
                                type: integer
                                format: int32
                              pause:
                                description: Waits for the duration or, without one, until the Rollout is promoted.
                                type: object
                                properties:
                                  duration:
                                    description: Whole seconds, or a duration such as 90s, 1.5h or 1h30m. There is no unit for days. The longest is 2,147,483,647 seconds.
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                              setCanaryScale:
                                description: Sets the canary's number of pods apart from its weight. Without trafficRouting, that lasts only until the next setWeight.
                                type: object
                                properties:
                                  weight:
                                    description: Sizes the canary as if it had this weight.
                                    type: integer
                                    format: int32
                                  replicas:
                                    description: Keeps the canary at this many pods. It takes precedence over weight.
                                    type: integer
                                    format: int32
                                  matchTrafficWeight:
                                    description: Sizes the canary by its traffic weight again, as an empty setCanaryScale does. It takes precedence over replicas and weight.
                                    type: boolean
                                  minReplicas:
                                    description: The fewest pods that the canary or the stable revision runs while it has any, until the next setCanaryScale. It needs weight or matchTrafficWeight beside it. Serin only.
                                    type: integer
                                    format: int32
                              nodeSelector:
                                description: Updates a DaemonSet's pods on the nodes that have these labels. Serin only.
                                type: object
                                additionalProperties:
                                  type: string
                              setHeaderRoute:
                                description: Sends requests with certain headers to the canary. It needs a router that can do so.
                                type: object
                                properties:
                                  name:
                                    description: The route's name, which trafficRouting.managedRoutes must list.
                                    type: string
                                  match:
                                    description: The requests to send to the canary. Without it, the step removes the route.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - headerName
                                        - headerValue
                                      properties:
                                        headerName:
                                          type: string
                                          description: The request header to test.
                                        headerValue:
                                          type: object
                                          description: "What its value must be: one of exact, prefix and regex."
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                              setMirrorRoute:
                                description: Copies requests to the canary and discards its responses. It needs a router that can do so.
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The route's name, which trafficRouting.managedRoutes must list.
                                  match:
                                    description: "The requests to copy: those that pass every test of any one entry. Without it, the route is removed."
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        method:
                                          description: "What the HTTP method must be: one of exact, prefix and regex."
                                          type: object
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                                        path:
                                          description: "What the path must be: one of exact, prefix and regex."
                                          type: object
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                                        headers:
                                          description: "What each named header must be: one of exact, prefix and regex."
                                          type: object
                                          additionalProperties:
                                            type: object
                                            properties:
                                              exact:
                                                description: Matches this whole value.
                                                type: string
                                              prefix:
                                                description: Matches values that start with this.
                                                type: string
                                              regex:
                                                description: Matches a regular expression, in the router's syntax.
                                                type: string
                                  percentage:
                                    description: "The percentage of matching requests to copy. Default: 100."
                                    type: integer
                                    format: int32
                              analysis:
                                description: Runs an analysis and waits for it to succeed.
                                type: object
                                properties:
                                  templates:
                                    description: The templates whose metrics are combined in one run.
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        templateName:
                                          description: The template's name.
                                          type: string
                                        clusterScope:
                                          description: Whether it is a ClusterAnalysisTemplate.
                                          type: boolean
                                  args:
                                    description: Values for the templates' arguments.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The argument's name in the template.
                                        value:
                                          description: A literal value.
                                          type: string
                                        valueFrom:
                                          description: Where to find the value when the run starts.
                                          type: object
                                          properties:
                                            podTemplateHashValue:
                                              description: "Takes a revision's pod hash: Stable or Latest."
                                              type: string
                                            fieldRef:
                                              description: Takes the value from a field of the Rollout.
                                              type: object
                                              required:
                                                - fieldPath
                                              properties:
                                                fieldPath:
                                                  type: string
                                                  description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                                  dryRun:
                                    description: Metrics that are measured but do not affect the result, besides the templates' own.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                  measurementRetention:
                                    description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                        - limit
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                        limit:
                                          type: integer
                                          description: How many of its latest measurements to keep.
                                          format: int32
                                  analysisRunMetadata:
                                    description: Labels and annotations for the AnalysisRuns.
                                    type: object
                                    properties:
                                      labels:
                                        description: Labels to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      annotations:
                                        description: Annotations to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                              experiment:
                                description: Runs an Experiment and waits for it to succeed.
                                type: object
                                required:
                                  - templates
                                properties:
                                  templates:
                                    type: array
                                    description: The groups of pods to run.
                                    items:
                                      type: object
                                      required:
                                        - name
                                        - specRef
                                      properties:
                                        name:
                                          type: string
                                          description: A name that is unique in the experiment.
                                        specRef:
                                          type: string
                                          description: "Whose pod template to run: stable or canary."
                                        replicas:
                                          description: "How many pods to run. With a weight, it is at least the pods that this share of spec.replicas needs. Default: 1."
                                          type: integer
                                          format: int32
                                        metadata:
                                          description: Labels and annotations for these pods.
                                          type: object
                                          properties:
                                            labels:
                                              description: Labels to add.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            annotations:
                                              description: Annotations to add.
                                              type: object
                                              additionalProperties:
                                                type: string
                                        selector:
                                          description: Selects these pods, in place of the Rollout's selector.
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchLabels:
                                              description: Labels that a pod must have, with these values.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            matchExpressions:
                                              description: Further tests, all of which a pod must pass.
                                              type: array
                                              items:
                                                type: object
                                                required:
                                                  - key
                                                  - operator
                                                properties:
                                                  key:
                                                    type: string
                                                    description: The label to test.
                                                  operator:
                                                    type: string
                                                    description: In, NotIn, Exists or DoesNotExist.
                                                  values:
                                                    description: The values for In and NotIn. Leave it out for the other operators.
                                                    type: array
                                                    items:
                                                      type: string
                                        weight:
                                          description: The traffic weight that these pods get, out of the stable's, through a Service of their own. It needs a router other than NGINX, Ambassador or Consul.
                                          type: integer
                                          format: int32
                                        service:
                                          description: Creates a Service for these pods.
                                          type: object
                                          properties:
                                            name:
                                              description: "The Service's name. Default: the ReplicaSet's."
                                              type: string
                                  duration:
                                    description: "How long to run, such as 30m. Default: until the required analyses end."
                                    type: string
                                  analyses:
                                    description: The analyses to run once the pods are available. An argument's value may hold `{{templates.NAME.podTemplateHash}}` or `{{templates.NAME.replicaset.name}}`.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - name
                                        - templateName
                                      properties:
                                        name:
                                          type: string
                                          description: A name that is unique in the experiment.
                                        templateName:
                                          type: string
                                          description: The analysis template to run.
                                        clusterScope:
                                          description: Whether it is a ClusterAnalysisTemplate.
                                          type: boolean
                                        args:
                                          description: Values for the templates' arguments.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - name
                                            properties:
                                              name:
                                                type: string
                                                description: The argument's name in the template.
                                              value:
                                                description: A literal value.
                                                type: string
                                              valueFrom:
                                                description: Where to find the value when the run starts.
                                                type: object
                                                properties:
                                                  podTemplateHashValue:
                                                    description: "Takes a revision's pod hash: Stable or Latest."
                                                    type: string
                                                  fieldRef:
                                                    description: Takes the value from a field of the Rollout.
                                                    type: object
                                                    required:
                                                      - fieldPath
                                                    properties:
                                                      fieldPath:
                                                        type: string
                                                        description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                                        requiredForCompletion:
                                          description: Keeps the experiment running until this analysis ends.
                                          type: boolean
                                  dryRun:
                                    description: Metrics that are measured but do not affect the result.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                  analysisRunMetadata:
                                    description: Labels and annotations for the AnalysisRuns.
                                    type: object
                                    properties:
                                      labels:
                                        description: Labels to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      annotations:
                                        description: Annotations to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                  scaleDownDelaySeconds:
                                    description: "How long the pods stay after the experiment ends. Default: 30."
                                    type: integer
                                    format: int32
                              plugin:
                                description: Runs a step plugin, which the controller must have, and waits for it to succeed.
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The plugin's name.
                                  config:
                                    description: Passed to the plugin as it is.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                        canaryService:
                          description: A Service whose selector Serin keeps on the canary pods. A router needs it, unless it uses Istio subsets, Consul or pingPong.
                          type: string
                        stableService:
                          description: A Service whose selector Serin keeps on the stable pods. A router needs it, unless it uses Istio subsets, Consul or pingPong.
                          type: string
                        trafficRouting:
                          description: The routers, such as an ingress controller or a mesh, that split traffic by weight. Several can be used together. Without it, traffic follows the number of pods.
                          type: object
                          properties:
                            istio:
                              description: Splits traffic with Istio.
                              type: object
                              properties:
                                virtualService:
                                  description: The VirtualService that splits the traffic.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The VirtualService's name, or name.namespace for one in another namespace.
                                    routes:
                                      description: The names of the HTTP routes to weight. May be left out when there is only one.
                                      type: array
                                      items:
                                        type: string
                                    tlsRoutes:
                                      description: The TLS routes to weight.
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          port:
                                            description: The port that the route matches.
                                            type: integer
                                            format: int64
                                          sniHosts:
                                            description: The SNI hosts that the route matches.
                                            type: array
                                            items:
                                              type: string
                                    tcpRoutes:
                                      description: The TCP routes to weight.
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          port:
                                            description: The port that the route matches.
                                            type: integer
                                            format: int64
                                virtualServices:
                                  description: Several VirtualServices, in place of virtualService.
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      name:
                                        type: string
                                        description: The VirtualService's name, or name.namespace for one in another namespace.
                                      routes:
                                        description: The names of the HTTP routes to weight. May be left out when there is only one.
                                        type: array
                                        items:
                                          type: string
                                      tlsRoutes:
                                        description: The TLS routes to weight.
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            port:
                                              description: The port that the route matches.
                                              type: integer
                                              format: int64
                                            sniHosts:
                                              description: The SNI hosts that the route matches.
                                              type: array
                                              items:
                                                type: string
                                      tcpRoutes:
                                        description: The TCP routes to weight.
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            port:
                                              description: The port that the route matches.
                                              type: integer
                                              format: int64
                                destinationRule:
                                  description: Splits between two subsets of one host, in place of two Services.
                                  type: object
                                  required:
                                    - name
                                    - canarySubsetName
                                    - stableSubsetName
                                  properties:
                                    name:
                                      type: string
                                      description: The DestinationRule's name.
                                    canarySubsetName:
                                      type: string
                                      description: The subset that Serin keeps on the canary pods.
                                    stableSubsetName:
                                      type: string
                                      description: The subset that Serin keeps on the stable pods.
                                    additionalSubsetNames:
                                      description: Other subsets that the routes may send traffic to.
                                      type: array
                                      items:
                                        type: string
                            nginx:
                              description: Splits traffic with the canary annotations of ingress-nginx.
                              type: object
                              properties:
                                stableIngress:
                                  description: The Ingress that leads to the stable Service. A canary Ingress is made from it.
                                  type: string
                                stableIngresses:
                                  description: Several such Ingresses, in place of stableIngress.
                                  type: array
                                  items:
                                    type: string
                                annotationPrefix:
                                  description: "The ingress controller's annotation prefix. Default: nginx.ingress.kubernetes.io."
                                  type: string
                                additionalIngressAnnotations:
                                  description: Annotations for the canary Ingress, named without the prefix.
                                  type: object
                                  additionalProperties:
                                    type: string
                                canaryIngressAnnotations:
                                  description: Annotations for the canary Ingress, named in full.
                                  type: object
                                  additionalProperties:
                                    type: string
                            alb:
                              description: Splits traffic with an AWS Application Load Balancer.
                              type: object
                              required:
                                - servicePort
                              properties:
                                ingress:
                                  description: The Ingress whose action splits the traffic.
                                  type: string
                                ingresses:
                                  description: Several such Ingresses, in place of ingress.
                                  type: array
                                  items:
                                    type: string
                                servicePort:
                                  type: integer
                                  description: The port of the Services that the action forwards to.
                                  format: int32
                                rootService:
                                  description: "The backend, and so the action, that the Ingress's rules name. Default: the stable Service."
                                  type: string
                                annotationPrefix:
                                  description: "The load balancer controller's annotation prefix. Default: alb.ingress.kubernetes.io."
                                  type: string
                                stickinessConfig:
                                  description: Keeps each client on one target group.
                                  type: object
                                  required:
                                    - enabled
                                    - durationSeconds
                                  properties:
                                    enabled:
                                      type: boolean
                                      description: Whether clients stick.
                                    durationSeconds:
                                      type: integer
                                      description: How long a client sticks.
                                      format: int64
                            traefik:
                              description: Splits traffic with Traefik.
                              type: object
                              required:
                                - weightedTraefikServiceName
                              properties:
                                weightedTraefikServiceName:
                                  type: string
                                  description: The weighted TraefikService that lists both Services.
                            smi:
                              description: Splits traffic with an SMI TrafficSplit.
                              type: object
                              properties:
                                rootService:
                                  description: "The Service that clients address. Default: the stable Service."
                                  type: string
                                trafficSplitName:
                                  description: "The TrafficSplit's name. Default: the Rollout's."
                                  type: string
                            ambassador:
                              description: Splits traffic with Ambassador or Emissary.
                              type: object
                              required:
                                - mappings
                              properties:
                                mappings:
                                  type: array
                                  description: The Mappings that lead to the stable Service.
                                  items:
                                    type: string
                            apisix:
                              description: Splits traffic with Apache APISIX.
                              type: object
                              properties:
                                route:
                                  description: The ApisixRoute that splits the traffic.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The ApisixRoute's name.
                                    rules:
                                      description: The names of the rules to weight.
                                      type: array
                                      items:
                                        type: string
                            appMesh:
                              description: Names AWS App Mesh, which AWS has ended. A Rollout that has it is refused. Not supported.
                              type: object
                              properties:
                                virtualService:
                                  description: The VirtualService whose router splits the traffic.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                      description: The VirtualService's name.
                                    routes:
                                      description: "The names of the routes to weight. Default: all."
                                      type: array
                                      items:
                                        type: string
                                virtualNodeGroup:
                                  description: The two VirtualNodes between which traffic is split.
                                  type: object
                                  required:
                                    - canaryVirtualNodeRef
                                    - stableVirtualNodeRef
                                  properties:
                                    canaryVirtualNodeRef:
                                      type: object
                                      required:
                                        - name
                                      description: The VirtualNode of the canary pods.
                                      properties:
                                        name:
                                          type: string
                                          description: The VirtualNode's name.
                                    stableVirtualNodeRef:
                                      type: object
                                      required:
                                        - name
                                      description: The VirtualNode of the stable pods.
                                      properties:
                                        name:
                                          type: string
                                          description: The VirtualNode's name.
                            plugins:
                              description: "Settings for further routers, by plugin name. Four are built in: argoproj-labs/gatewayAPI, argoproj-labs/openshift, argoproj-labs/contour and hashicorp/consul. Any other needs a plugin in the controller."
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            managedRoutes:
                              description: The routes that steps may add and remove, in order of precedence.
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The name that a setHeaderRoute or setMirrorRoute step uses.
                            maxTrafficWeight:
                              description: "The weight that stands for all the traffic. Default: 100."
                              type: integer
                              format: int32
                            settleSeconds:
                              description: "How long routers get to apply a change before anything relies on it, from 0 to 86,400. It may be a fraction. Default: the controller's --settle-seconds, or 5. Serin only."
                              type: number
                        maxSurge:
                          description: "How many pods may run above spec.replicas: a number, or a percentage rounded up. With trafficRouting it counts only when set together with dynamicStableScale. Default: 25%."
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        maxUnavailable:
                          description: "How many of spec.replicas may be unavailable: a number, or a percentage rounded down. It and maxSurge cannot both be written as 0, and if both round to 0 it is 1. Default: 25%; for a StatefulSet or DaemonSet, its own or else 1."
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        topologyKey:
                          description: "The node label by which a DaemonSet's pods are replaced one zone at a time, or empty for none. Default: topology.kubernetes.io/zone. Serin only."
                          type: string
                        dynamicStableScale:
                          description: Shrinks the stable revision as traffic leaves it. It needs trafficRouting, and cannot go with scaleDownDelaySeconds.
                          type: boolean
                        minPodsPerReplicaSet:
                          description: "With trafficRouting, the fewest pods that the canary or the stable revision runs while it has any. Default: 1."
                          type: integer
                          format: int32
                        replicaProgressThreshold:
                          description: "Lets an update go on when only part of the canary's pods are available. Default: all of them."
                          type: object
                          required:
                            - type
                            - value
                          properties:
                            type:
                              type: string
                              description: "What the value counts: Percent or Pods."
                            value:
                              type: integer
                              description: How many must be available.
                              format: int32
                        scaleDownDelaySeconds:
                          description: "With trafficRouting, how long the old stable pods stay after an update. Default: 30."
                          type: integer
                          format: int32
                        scaleDownDelayRevisionLimit:
                          description: "The most old revisions that may be waiting out scaleDownDelaySeconds at once. Default: no limit."
                          type: integer
                          format: int32
                        abortScaleDownDelaySeconds:
                          description: "With trafficRouting, how long the canary pods stay after an abort; 0 keeps them. Default: 30, or no delay with dynamicStableScale."
                          type: integer
                          format: int32
                        pingPong:
                          description: Two Services that swap the stable and canary roles at each update, so that the selector of a serving one never changes. It works with ALB, Istio and Gateway API.
                          type: object
                          required:
                            - pingService
                            - pongService
                          properties:
                            pingService:
                              type: string
                              description: The name of one of the two Services.
                            pongService:
                              type: string
                              description: The name of the other Service.
                        scaleSelector:
                          description: "Which pods an autoscaler measures during an update with trafficRouting: Stable, All, or Auto to choose by the autoscaler's metrics. Default: Auto. Serin only."
                          type: string
                        analysis:
                          description: An analysis that runs beside the steps and aborts if it fails.
                          type: object
                          properties:
                            templates:
                              description: The templates whose metrics are combined in one run.
                              type: array
                              items:
                                type: object
                                properties:
                                  templateName:
                                    description: The template's name.
                                    type: string
                                  clusterScope:
                                    description: Whether it is a ClusterAnalysisTemplate.
                                    type: boolean
                            args:
                              description: Values for the templates' arguments.
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The argument's name in the template.
                                  value:
                                    description: A literal value.
                                    type: string
                                  valueFrom:
                                    description: Where to find the value when the run starts.
                                    type: object
                                    properties:
                                      podTemplateHashValue:
                                        description: "Takes a revision's pod hash: Stable or Latest."
                                        type: string
                                      fieldRef:
                                        description: Takes the value from a field of the Rollout.
                                        type: object
                                        required:
                                          - fieldPath
                                        properties:
                                          fieldPath:
                                            type: string
                                            description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                            dryRun:
                              description: Metrics that are measured but do not affect the result, besides the templates' own.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                            measurementRetention:
                              description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                  - limit
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                                  limit:
                                    type: integer
                                    description: How many of its latest measurements to keep.
                                    format: int32
                            analysisRunMetadata:
                              description: Labels and annotations for the AnalysisRuns.
                              type: object
                              properties:
                                labels:
                                  description: Labels to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  description: Annotations to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                            startingStep:
                              description: "The index of the step at which the run starts, where 0 is the first step. Default: 0."
                              type: integer
                              format: int32
                        antiAffinity:
                          description: Keeps new pods off the nodes that run the stable revision's pods. Give exactly one of its two rules.
                          type: object
                          properties:
                            preferredDuringSchedulingIgnoredDuringExecution:
                              description: Keeps the new and the stable pods apart where possible.
                              type: object
                              required:
                                - weight
                              properties:
                                weight:
                                  type: integer
                                  description: How much the scheduler cares, from 1 to 100.
                                  format: int32
                            requiredDuringSchedulingIgnoredDuringExecution:
                              description: Always keeps the new and the stable pods apart. Write it as `{}`.
                              type: object
                        canaryMetadata:
                          description: Labels and annotations that pods have while their revision is the canary. Running pods are changed in place. They must not change what the selector matches.
                          type: object
                          properties:
                            labels:
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                        stableMetadata:
                          description: Labels and annotations that pods have while their revision is the stable one, as for canaryMetadata.
                          type: object
                          properties:
                            labels:
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                    blueGreen:
                      description: Starts a full set of new pods, then moves all traffic at once.
                      type: object
                      required:
                        - activeService
                      properties:
                        activeService:
                          type: string
                          description: The Service that carries live traffic. Promotion points it at the new pods.
                        previewService:
                          description: A Service that selects the new pods before promotion.
                          type: string
                        previewReplicaCount:
                          description: "How many new pods run before promotion. Default: spec.replicas."
                          type: integer
                          format: int32
                        autoPromotionEnabled:
                          description: "Whether to promote without being asked once the new pods are available. If false, the update pauses until it is promoted. Default: true."
                          type: boolean
                        autoPromotionSeconds:
                          description: "How long to pause before promoting without being asked. It is ignored if autoPromotionEnabled is false. Default: 0."
                          type: integer
                          format: int32
                        maxUnavailable:
                          description: "How many new pods may still be unavailable at promotion, and how many a restart may take at once: a number, or a percentage rounded down. Default: 0."
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        scaleDownDelaySeconds:
                          description: "How long the old pods stay after promotion. A rollback in that time needs no promotion. Default: 30."
                          type: integer
                          format: int32
                        scaleDownDelayRevisionLimit:
                          description: "The most old revisions that may be waiting out scaleDownDelaySeconds at once. Default: no limit."
                          type: integer
                          format: int32
                        abortScaleDownDelaySeconds:
                          description: "How long the new pods stay after an abort; 0 keeps them. Default: 30."
                          type: integer
                          format: int32
                        prePromotionAnalysis:
                          description: An analysis that must succeed before promotion. It comes before any pause.
                          type: object
                          properties:
                            templates:
                              description: The templates whose metrics are combined in one run.
                              type: array
                              items:
                                type: object
                                properties:
                                  templateName:
                                    description: The template's name.
                                    type: string
                                  clusterScope:
                                    description: Whether it is a ClusterAnalysisTemplate.
                                    type: boolean
                            args:
                              description: Values for the templates' arguments.
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The argument's name in the template.
                                  value:
                                    description: A literal value.
                                    type: string
                                  valueFrom:
                                    description: Where to find the value when the run starts.
                                    type: object
                                    properties:
                                      podTemplateHashValue:
                                        description: "Takes a revision's pod hash: Stable or Latest."
                                        type: string
                                      fieldRef:
                                        description: Takes the value from a field of the Rollout.
                                        type: object
                                        required:
                                          - fieldPath
                                        properties:
                                          fieldPath:
                                            type: string
                                            description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                            dryRun:
                              description: Metrics that are measured but do not affect the result, besides the templates' own.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                            measurementRetention:
                              description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                  - limit
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                                  limit:
                                    type: integer
                                    description: How many of its latest measurements to keep.
                                    format: int32
                            analysisRunMetadata:
                              description: Labels and annotations for the AnalysisRuns.
                              type: object
                              properties:
                                labels:
                                  description: Labels to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  description: Annotations to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                        postPromotionAnalysis:
                          description: An analysis that runs after promotion. If it fails, the active Service returns to the old pods.
                          type: object
                          properties:
                            templates:
                              description: The templates whose metrics are combined in one run.
                              type: array
                              items:
                                type: object
                                properties:
                                  templateName:
                                    description: The template's name.
                                    type: string
                                  clusterScope:
                                    description: Whether it is a ClusterAnalysisTemplate.
                                    type: boolean
                            args:
                              description: Values for the templates' arguments.
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The argument's name in the template.
                                  value:
                                    description: A literal value.
                                    type: string
                                  valueFrom:
                                    description: Where to find the value when the run starts.
                                    type: object
                                    properties:
                                      podTemplateHashValue:
                                        description: "Takes a revision's pod hash: Stable or Latest."
                                        type: string
                                      fieldRef:
                                        description: Takes the value from a field of the Rollout.
                                        type: object
                                        required:
                                          - fieldPath
                                        properties:
                                          fieldPath:
                                            type: string
                                            description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                            dryRun:
                              description: Metrics that are measured but do not affect the result, besides the templates' own.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                            measurementRetention:
                              description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                  - limit
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                                  limit:
                                    type: integer
                                    description: How many of its latest measurements to keep.
                                    format: int32
                            analysisRunMetadata:
                              description: Labels and annotations for the AnalysisRuns.
                              type: object
                              properties:
                                labels:
                                  description: Labels to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  description: Annotations to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                        antiAffinity:
                          description: Keeps new pods off the nodes that run the stable revision's pods. Give exactly one of its two rules.
                          type: object
                          properties:
                            preferredDuringSchedulingIgnoredDuringExecution:
                              description: Keeps the new and the stable pods apart where possible.
                              type: object
                              required:
                                - weight
                              properties:
                                weight:
                                  type: integer
                                  description: How much the scheduler cares, from 1 to 100.
                                  format: int32
                            requiredDuringSchedulingIgnoredDuringExecution:
                              description: Always keeps the new and the stable pods apart. Write it as `{}`.
                              type: object
                        activeMetadata:
                          description: Labels and annotations that pods have while their revision is the active one. Running pods are changed in place.
                          type: object
                          properties:
                            labels:
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                        previewMetadata:
                          description: Labels and annotations that pods have in preview.
                          type: object
                          properties:
                            labels:
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                paused:
                  description: Holds the update where it is. Scaling goes on.
                  type: boolean
                minReadySeconds:
                  description: "How long a pod must be ready before it counts as available. Default: 0."
                  type: integer
                  format: int32
                progressDeadlineSeconds:
                  description: "How long an update may make no progress, pauses aside, before the Rollout is Degraded. It must be above minReadySeconds. Default: 600."
                  type: integer
                  format: int32
                progressDeadlineAbort:
                  description: Aborts an update that passes its progress deadline.
                  type: boolean
                guard:
                  type: object
                  description: Holds an update after a crash of its pods, and stops one whose pods keep crashing. It is on unless action is Off. Serin only.
                  properties:
                    action:
                      description: "What to do when the new pods keep crashing: Abort, Pause or Off. Default: Abort."
                      x-kubernetes-preserve-unknown-fields: true
                    restarts:
                      description: "The fewest crashes on which the action is taken. Default: 3."
                      type: integer
                      format: int32
                    upSeconds:
                      description: "How long a pod that has crashed must be ready before the update goes on. Default: 60."
                      type: integer
                      format: int32
                config:
                  type: object
                  description: Makes the content of ConfigMaps and Secrets part of a revision. Serin only.
                  properties:
                    configMaps:
                      description: "With Snapshot, each revision gets its own copy of the ConfigMaps that its pod template names, so that a change to one starts an update. Default: Live."
                      type: string
                      enum:
                        - Live
                        - Snapshot
                    secrets:
                      description: "With Snapshot, each revision gets its own copy of the Secrets that its pod template names. Default: Live."
                      type: string
                      enum:
                        - Live
                        - Snapshot
                    overrides:
                      description: Gives single ConfigMaps or Secrets another mode than the rest.
                      type: array
                      items:
                        type: object
                        required:
                          - kind
                          - name
                          - mode
                        properties:
                          kind:
                            type: string
                            enum:
                              - ConfigMap
                              - Secret
                            description: ConfigMap or Secret.
                          name:
                            type: string
                            description: Its name, as the pod template has it.
                          mode:
                            type: string
                            enum:
                              - Live
                              - Snapshot
                            description: Live or Snapshot.
                    settleSeconds:
                      description: "How long the template and its snapshotted objects must be unchanged before an update starts, from 0 to 3,600. Default: 10."
                      type: integer
                      format: int32
                revisionHistoryLimit:
                  description: "How many old ReplicaSets to keep. Default: 10."
                  type: integer
                  format: int32
                rollbackWindow:
                  description: Skips the steps when the pod template returns to that of a recent revision.
                  type: object
                  properties:
                    revisions:
                      description: How many revisions before the stable one count as recent.
                      type: integer
                      format: int32
                restartAt:
                  description: Once this time has come, the pods that were created before it are replaced, a few at a time. `serin restart` sets it.
                  type: string
                  format: date-time
                analysis:
                  description: How many old AnalysisRuns and Experiments to keep.
                  type: object
                  properties:
                    successfulRunHistoryLimit:
                      description: "How many successful AnalysisRuns to keep, and how many such Experiments. Default: 5."
                      type: integer
                      format: int32
                    unsuccessfulRunHistoryLimit:
                      description: "How many other AnalysisRuns to keep, and how many other Experiments. Default: 5."
                      type: integer
                      format: int32
            status:
              description: Where the Rollout stands.
              default:
                conditions:
                  - type: Reconciling
                    status: "True"
                    reason: Pending
                    message: waiting for a controller
                    lastTransitionTime: "1970-01-01T00:00:00Z"
                    lastUpdateTime: "1970-01-01T00:00:00Z"
              type: object
              properties:
                phase:
                  description: Healthy, Progressing, Paused or Degraded.
                  type: string
                message:
                  description: What the Rollout is waiting for, or what is wrong.
                  type: string
                conditions:
                  description: Aspects of the Rollout's state.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      - lastUpdateTime
                    properties:
                      type:
                        type: string
                        description: Available, Progressing, Healthy, Completed, Paused, ReplicaFailure, InvalidSpec, ListFailed, ConfigUndone, ConfigCopyLost, StableLost, ServiceSelectsNoPods, PodsUnreadable, PoliciesMissing, PolicyUnusable, NamesUnverified, Crashing, StableCrashing or WorkloadRestored. The kstatus format adds Ready, Reconciling and Stalled.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, as one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      lastUpdateTime:
                        type: string
                        format: date-time
                        description: When any part of the condition last changed.
                observedGeneration:
                  description: "The metadata.generation that this status describes: a string, or an integer in the kstatus format."
                  anyOf:
                    - type: integer
                    - type: string
                  x-kubernetes-int-or-string: true
                workloadObservedGeneration:
                  description: The same, always as a string, for the workload that workloadRef names.
                  type: string
                currentPodHash:
                  description: The pod hash of the revision that spec.template describes.
                  type: string
                stableRS:
                  description: The pod hash of the last revision to be fully promoted.
                  type: string
                collisionCount:
                  description: How many times a new ReplicaSet's name was already taken.
                  type: integer
                  format: int32
                currentStepIndex:
                  description: The step under way, from 0. Equal to the number of steps once all are done.
                  type: integer
                  format: int32
                currentStepHash:
                  description: A hash of the steps, by which a change to them is noticed.
                  type: string
                replicas:
                  description: The pods of all revisions.
                  type: integer
                  format: int32
                updatedReplicas:
                  description: The pods of the current revision.
                  type: integer
                  format: int32
                readyReplicas:
                  description: The pods that are ready.
                  type: integer
                  format: int32
                availableReplicas:
                  description: The pods that have been ready for minReadySeconds.
                  type: integer
                  format: int32
                HPAReplicas:
                  description: The number of pods that an autoscaler sees.
                  type: integer
                  format: int32
                selector:
                  description: Selects the pods that an autoscaler measures.
                  type: string
                pauseConditions:
                  description: Why the controller has paused the update. Clearing it promotes.
                  type: array
                  items:
                    type: object
                    required:
                      - reason
                      - startTime
                    properties:
                      reason:
                        type: string
                        description: What paused the update, such as CanaryPauseStep.
                      startTime:
                        type: string
                        format: date-time
                        description: When the pause began.
                controllerPause:
                  description: Whether the controller began a pause. With no pauseConditions, a person has ended it.
                  type: boolean
                abort:
                  description: Set it to abort the update, and clear it to retry.
                  type: boolean
                abortedAt:
                  description: When the abort began.
                  type: string
                  format: date-time
                promoteFull:
                  description: Set it to skip the remaining steps.
                  type: boolean
                restartedAt:
                  description: The last spec.restartAt that was carried out.
                  type: string
                  format: date-time
                duration:
                  description: How long the latest update took.
                  type: object
                  properties:
                    rolloutStartedAt:
                      description: When the update began.
                      type: string
                      format: date-time
                    finishedAt:
                      description: When it ended.
                      type: string
                      format: date-time
                    completionStatus:
                      description: How it ended.
                      type: string
                    manualPauseStartedAt:
                      description: When the present wait for a person began.
                      type: string
                      format: date-time
                    totalManualPauseDurationSeconds:
                      description: How long earlier waits for a person took in all.
                      type: integer
                      format: int64
                canary:
                  description: The state of a canary.
                  type: object
                  properties:
                    weights:
                      description: How the routers split the traffic.
                      type: object
                      required:
                        - canary
                        - stable
                      properties:
                        canary:
                          type: object
                          required:
                            - weight
                          description: The canary's part.
                          properties:
                            weight:
                              type: integer
                              description: Its traffic weight.
                              format: int32
                            serviceName:
                              description: The Service that gets the traffic.
                              type: string
                            podTemplateHash:
                              description: The revision behind it.
                              type: string
                        stable:
                          type: object
                          required:
                            - weight
                          description: The stable's part.
                          properties:
                            weight:
                              type: integer
                              description: Its traffic weight.
                              format: int32
                            serviceName:
                              description: The Service that gets the traffic.
                              type: string
                            podTemplateHash:
                              description: The revision behind it.
                              type: string
                        additional:
                          description: The parts of an experiment's pods.
                          type: array
                          items:
                            type: object
                            required:
                              - weight
                            properties:
                              weight:
                                type: integer
                                description: Its traffic weight.
                                format: int32
                              serviceName:
                                description: The Service that gets the traffic.
                                type: string
                              podTemplateHash:
                                description: The revision behind it.
                                type: string
                        verified:
                          description: Whether the router has confirmed these weights. Absent where it cannot.
                          type: boolean
                    stablePingPong:
                      description: "Which pingPong Service is the stable one: ping or pong."
                      type: string
                    currentStepAnalysisRunStatus:
                      description: The current step's analysis.
                      type: object
                      required:
                        - name
                        - status
                      properties:
                        name:
                          type: string
                          description: The AnalysisRun's name.
                        status:
                          type: string
                          description: Its phase.
                        message:
                          description: Why it is in that phase.
                          type: string
                    currentBackgroundAnalysisRunStatus:
                      description: The analysis that runs beside the steps.
                      type: object
                      required:
                        - name
                        - status
                      properties:
                        name:
                          type: string
                          description: The AnalysisRun's name.
                        status:
                          type: string
                          description: Its phase.
                        message:
                          description: Why it is in that phase.
                          type: string
                    currentExperiment:
                      description: The current step's Experiment.
                      type: string
                    stepPluginStatuses:
                      description: What step plugins have done in this update.
                      type: array
                      items:
                        type: object
                        required:
                          - index
                          - name
                          - operation
                        properties:
                          index:
                            type: integer
                            description: The step's index.
                            format: int32
                          name:
                            type: string
                            description: The plugin's name.
                          operation:
                            type: string
                            description: Run, Terminate or Abort.
                          phase:
                            description: Running, Successful, Failed or Error.
                            type: string
                          message:
                            description: Why it is in that phase.
                            type: string
                          startedAt:
                            description: When the operation began.
                            type: string
                            format: date-time
                          updatedAt:
                            description: When the plugin last answered.
                            type: string
                            format: date-time
                          finishedAt:
                            description: When the operation ended.
                            type: string
                            format: date-time
                          backoff:
                            description: How long until the plugin is called again.
                            type: string
                          executions:
                            description: How many times it has been called.
                            type: integer
                            format: int32
                          disabled:
                            description: Whether the plugin is switched off.
                            type: boolean
                          status:
                            description: The plugin's own state.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                blueGreen:
                  description: The state of a blue-green Rollout.
                  type: object
                  properties:
                    activeSelector:
                      description: The pod hash that the active Service selects.
                      type: string
                    previewSelector:
                      description: The pod hash that the preview Service selects.
                      type: string
                    scaleUpPreviewCheckPoint:
                      description: Whether the preview has been cleared to grow to spec.replicas.
                      type: boolean
                    prePromotionAnalysisRunStatus:
                      description: The analysis before promotion.
                      type: object
                      required:
                        - name
                        - status
                      properties:
                        name:
                          type: string
                          description: The AnalysisRun's name.
                        status:
                          type: string
                          description: Its phase.
                        message:
                          description: Why it is in that phase.
                          type: string
                    postPromotionAnalysisRunStatus:
                      description: The analysis after promotion.
                      type: object
                      required:
                        - name
                        - status
                      properties:
                        name:
                          type: string
                          description: The AnalysisRun's name.
                        status:
                          type: string
                          description: Its phase.
                        message:
                          description: Why it is in that phase.
                          type: string
                alb:
                  description: The AWS resources behind the ALB Ingress.
                  type: object
                  properties:
                    ingress:
                      description: The Ingress that these belong to.
                      type: string
                    loadBalancer:
                      description: The load balancer.
                      type: object
                      required:
                        - name
                        - arn
                      properties:
                        name:
                          type: string
                          description: Its name.
                        arn:
                          type: string
                          description: Its ARN.
                        fullName:
                          description: Its name in CloudWatch dimensions.
                          type: string
                    canaryTargetGroup:
                      description: The canary's target group.
                      type: object
                      required:
                        - name
                        - arn
                      properties:
                        name:
                          type: string
                          description: Its name.
                        arn:
                          type: string
                          description: Its ARN.
                        fullName:
                          description: Its name in CloudWatch dimensions.
                          type: string
                    stableTargetGroup:
                      description: The stable's target group.
                      type: object
                      required:
                        - name
                        - arn
                      properties:
                        name:
                          type: string
                          description: Its name.
                        arn:
                          type: string
                          description: Its ARN.
                        fullName:
                          description: Its name in CloudWatch dimensions.
                          type: string
                albs:
                  description: The same, for each of several Ingresses.
                  type: array
                  items:
                    type: object
                    properties:
                      ingress:
                        description: The Ingress that these belong to.
                        type: string
                      loadBalancer:
                        description: The load balancer.
                        type: object
                        required:
                          - name
                          - arn
                        properties:
                          name:
                            type: string
                            description: Its name.
                          arn:
                            type: string
                            description: Its ARN.
                          fullName:
                            description: Its name in CloudWatch dimensions.
                            type: string
                      canaryTargetGroup:
                        description: The canary's target group.
                        type: object
                        required:
                          - name
                          - arn
                        properties:
                          name:
                            type: string
                            description: Its name.
                          arn:
                            type: string
                            description: Its ARN.
                          fullName:
                            description: Its name in CloudWatch dimensions.
                            type: string
                      stableTargetGroup:
                        description: The stable's target group.
                        type: object
                        required:
                          - name
                          - arn
                        properties:
                          name:
                            type: string
                            description: Its name.
                          arn:
                            type: string
                            description: Its ARN.
                          fullName:
                            description: Its name in CloudWatch dimensions.
                            type: string
                serin:
                  type: object
                  description: The controller's own record of the update. Do not edit it. Serin only.
                  properties:
                    progress:
                      description: Present while the progress deadline runs.
                      type: object
                      required:
                        - at
                        - step
                        - replicas
                        - current
                        - stable
                      properties:
                        at:
                          type: string
                          description: When the update last made progress. The progress deadline counts from here.
                        step:
                          type: integer
                          description: The step that the update was at.
                          format: int32
                        replicas:
                          type: integer
                          description: The value of spec.replicas when last seen.
                          format: int32
                        current:
                          type: integer
                          description: The most pods of the current revision that have been available in this step.
                          format: int32
                        stable:
                          type: integer
                          description: The most pods of the stable revision that have been available in this step.
                          format: int32
                        stopped:
                          description: The deadline is not running, as during an analysis or experiment.
                          type: boolean
                    replicas:
                      description: In place, how many pods the workload was to have when last seen.
                      type: integer
                      format: int32
                    stableDigest:
                      description: In place, the digest of the stable's template, from which Kubernetes' hash does not follow.
                      type: string
                    stableShrunk:
                      description: The stable revision gave up pods in this update, so it takes traffic back only as they return.
                      type: boolean
                    stableAiling:
                      description: The stable revision is too unhealthy to take over a superseded canary's traffic, so the current revision does.
                      type: boolean
                    adopted:
                      description: The Services and DestinationRules that have had a pod hash, so that losing it is no first adoption.
                      type: array
                      items:
                        type: string
                    formerStables:
                      description: Blue-green revisions that were stable and still have pods, to which a rollback needs no promotion.
                      type: array
                      items:
                        type: string
                    podMetadata:
                      description: Some pods have, or may get, a role's labels and annotations.
                      type: boolean
                    attempt:
                      description: How often the steps have started. An AnalysisRun or Experiment counts only for the attempt that made it.
                      type: integer
                      format: int32
                    fastTrack:
                      description: This update is a rollback that skips analysis along with the steps.
                      type: boolean
                    experimentPhase:
                      description: The current Experiment's phase.
                      type: string
                    arms:
                      description: The groups of Experiments' pods that a router's object may name.
                      type: array
                      items:
                        type: object
                        required:
                          - service
                          - hash
                        properties:
                          service:
                            type: string
                            description: Its Service.
                          hash:
                            type: string
                            description: Its pods' hash.
                    stepPlugins:
                      description: The attempt that canary.stepPluginStatuses belongs to.
                      type: object
                      required:
                        - attempt
                        - podHash
                        - configs
                      properties:
                        attempt:
                          type: integer
                          description: The attempt.
                          format: int32
                        podHash:
                          type: string
                          description: The revision that it was for.
                        configs:
                          type: array
                          description: What the plugins ran with, so that they can be ended after the steps have changed.
                          items:
                            type: object
                            required:
                              - index
                              - json
                            properties:
                              index:
                                type: integer
                                description: The step's index.
                                format: int32
                              json:
                                type: string
                                description: Its config.
                    strategy:
                      description: The strategy in force, as JSON. It is the last that could be run, so a retreat never needs the spec.
                      type: string
                    abortedTemplate:
                      description: The digest of a pod template that was aborted while a fault kept it from starting, or * for any.
                      type: string
                    guard:
                      type: object
                      required:
                        - podHash
                        - crashes
                        - stableCrashes
                        - inARow
                        - evidence
                        - stableShare
                      description: Present during an update in which a pod has crashed.
                      properties:
                        podHash:
                          type: string
                          description: The candidate that this is about.
                        crashes:
                          type: integer
                          description: The crashes of the candidate's pods.
                          format: int32
                        stableCrashes:
                          type: integer
                          description: The crashes of the stable's pods in the same time.
                          format: int32
                        inARow:
                          type: number
                          description: The candidate's latest crashes that each ended a short run, with none of the stable's between.
                        evidence:
                          type: number
                          description: The log of the likelihood ratio that the candidate crashes more than the stable.
                        stableShare:
                          type: number
                          description: The largest share of the stable's pods that have been recovering at once.
                        restarts:
                          description: "For each pod that has restarted, by the end of its uid: how many restarts have been looked at."
                          type: object
                          additionalProperties:
                            type: integer
                            format: int32
                        last:
                          description: The candidate's latest crash.
                          type: object
                          required:
                            - container
                            - reason
                            - at
                          properties:
                            container:
                              type: string
                              description: Its container.
                            reason:
                              type: string
                              description: How it ended.
                            at:
                              type: string
                              description: When it happened.
                        suspectedAt:
                          description: Since when the crashes have been enough to act on.
                          type: string
                        acceptedAt:
                          description: When a person last promoted the update past its crashes.
                          type: string
                        paused:
                          description: The guard has paused the update.
                          type: boolean
                        sawPromote:
                          description: A promote of the present pause has been seen, and passes no crash that comes after it.
                          type: boolean
                        promoted:
                          description: Set it to promote the update past the crashes so far.
                          type: boolean
                    config:
                      type: object
                      description: Present while the Rollout takes snapshots of configuration, or still has some.
                      properties:
                        observed:
                          description: The originals that this status answers, as observedGeneration says of the spec.
                          type: array
                          items:
                            type: object
                            required:
                              - kind
                              - name
                              - version
                            properties:
                              kind:
                                type: string
                                enum:
                                  - ConfigMap
                                  - Secret
                                description: ConfigMap or Secret.
                              name:
                                type: string
                                description: Its name.
                              version:
                                type: string
                                description: Its resourceVersion, or nothing if it does not exist.
                        settling:
                          description: The template or its configuration has changed, and the update has yet to start.
                          type: boolean
                        stable:
                          description: The stable revision, so that it comes back with its own content if its ReplicaSet is deleted.
                          type: object
                          required:
                            - hash
                            - digest
                            - copies
                          properties:
                            hash:
                              type: string
                              description: Its pod hash.
                            digest:
                              type: string
                              description: The digest of its template.
                            copies:
                              type: array
                              description: The copies that its pods get.
                              items:
                                type: object
                                required:
                                  - kind
                                  - name
                                  - copy
                                properties:
                                  kind:
                                    type: string
                                    enum:
                                      - ConfigMap
                                      - Secret
                                    description: ConfigMap or Secret.
                                  name:
                                    type: string
                                    description: The original's name, as the submitted template has it.
                                  copy:
                                    type: string
                                    description: The copy's name.
                        kinds:
                          description: The kinds of which the Rollout may have copies.
                          type: array
                          items:
                            type: string
                            enum:
                              - ConfigMap
                              - Secret
                    policy:
                      type: object
                      description: Present while a RolloutPolicy binds the Rollout.
                      properties:
                        bindings:
                          description: The policies that bind the Rollout.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                description: The policy's namespace and name.
                              selector:
                                description: The policy's selector. While that stays, a change of the Rollout's labels waits for a promotion.
                                type: string
                              version:
                                description: The policy's uid and generation, during an update. An override of it ends when they change.
                                type: string
                              problem:
                                description: Why the policy cannot be applied, for which it holds every update.
                                type: string
                              freeze:
                                description: The freeze that is in force, during an update.
                                type: object
                                required:
                                  - reason
                                properties:
                                  reason:
                                    type: string
                                    description: Why.
                                  until:
                                    description: When it ends. Absent if no end is in sight.
                                    type: string
                              approval:
                                description: The approval that the update needs.
                                type: object
                                required:
                                  - groups
                                  - count
                                  - aboveWeight
                                properties:
                                  groups:
                                    type: array
                                    description: The groups whose members may approve.
                                    items:
                                      type: string
                                  count:
                                    type: integer
                                    description: How many must.
                                    format: int32
                                  aboveWeight:
                                    type: integer
                                    description: The percentage that the candidate may have without that.
                                    format: int32
                                  approvers:
                                    description: Those who have.
                                    type: array
                                    items:
                                      type: string
                                  awaited:
                                    description: The update is held for the rest.
                                    type: boolean
                              override:
                                description: Who may let the update past the policy.
                                type: object
                                required:
                                  - groups
                                properties:
                                  groups:
                                    type: array
                                    description: The groups whose members may override.
                                    items:
                                      type: string
                                  user:
                                    description: Who has. The policy then holds nothing of this revision.
                                    type: string
                        unreadable:
                          description: Why it is not known which policies bind it, or who has approved. That holds every update.
                          type: string
                        routing:
                          description: A digest of its Services, routers and pod metadata at its last promotion, under a policy that asks for approval.
                          type: string
                        candidate:
                          description: Identifies the revision that an approval or override would be for. Absent if there is none.
                          type: string
                        firstDeploy:
                          description: The candidate is the Rollout's first revision, and is held before it has a ReplicaSet.
                          type: boolean
                        grants:
                          description: The approvals and overrides that count for the candidate.
                          type: array
                          items:
                            type: object
                            required:
                              - command
                              - user
                            properties:
                              command:
                                type: string
                                enum:
                                  - promote
                                  - promote-full
                                  - abort
                                  - retry
                                  - approve
                                  - override
                                description: What was asked for.
                              user:
                                type: string
                                maxLength: 512
                                description: The caller's name. The admission policy refuses any other.
                              groups:
                                description: For an approval or override, those of the caller's groups that a policy names.
                                maxItems: 100
                                type: array
                                items:
                                  type: string
                                  maxLength: 512
                              candidate:
                                description: For an approval or override, status.serin.policy.candidate.
                                type: string
                                maxLength: 512
                              policies:
                                description: "For an override, the policies that its author saw. Default: any."
                                maxItems: 100
                                type: array
                                items:
                                  type: string
                                  maxLength: 512
                              reason:
                                description: For an override, why.
                                type: string
                                maxLength: 200
                        unverified:
                          description: The admission policy that verifies names is not in force, so no approval or override counts.
                          type: boolean
                    requests:
                      maxItems: 20
                      type: array
                      description: Commands that people have put their names to, until the controller has recorded them.
                      items:
                        type: object
                        required:
                          - command
                          - user
                        properties:
                          command:
                            type: string
                            enum:
                              - promote
                              - promote-full
                              - abort
                              - retry
                              - approve
                              - override
                            description: What was asked for.
                          user:
                            type: string
                            maxLength: 512
                            description: The caller's name. The admission policy refuses any other.
                          groups:
                            description: For an approval or override, those of the caller's groups that a policy names.
                            maxItems: 100
                            type: array
                            items:
                              type: string
                              maxLength: 512
                          candidate:
                            description: For an approval or override, status.serin.policy.candidate.
                            type: string
                            maxLength: 512
                          policies:
                            description: "For an override, the policies that its author saw. Default: any."
                            maxItems: 100
                            type: array
                            items:
                              type: string
                              maxLength: 512
                          reason:
                            description: For an override, why.
                            type: string
                            maxLength: 200
                    commands:
                      type: array
                      description: The latest commands, oldest first.
                      items:
                        type: object
                        required:
                          - command
                          - at
                        properties:
                          command:
                            type: string
                            enum:
                              - promote
                              - promote-full
                              - abort
                              - retry
                              - approve
                              - override
                            description: What was asked for.
                          at:
                            type: string
                            description: When the controller saw it.
                          revision:
                            description: The number of the revision that it was for.
                            type: integer
                            format: int32
                          step:
                            description: The step that the update was at, from 1. Absent if it was at none.
                            type: integer
                            format: int32
                          user:
                            description: Who gave it, as the API server knew them. Absent if the client gave no verified name.
                            type: string
                          reason:
                            description: For an override, why.
                            type: string
                          ignored:
                            description: It is an approval or override that did not count.
                            type: boolean
                    lastSeen:
                      type: object
                      description: The fields that commands change, as the controller last saved them. A difference is somebody's command.
                      properties:
                        abort:
                          description: status.abort, without or with status.abortedAt.
                          type: string
                          enum:
                            - asked
                            - recorded
                        promoteFull:
                          description: status.promoteFull.
                          type: boolean
                        step:
                          description: status.currentStepIndex.
                          type: integer
                          format: int32
                        guardPromoted:
                          description: status.serin.guard.promoted.
                          type: boolean
                        pauses:
                          description: How many status.pauseConditions there were.
                          type: integer
                          format: int32
                    stableImages:
                      description: During an update and after an abort, the stable revision's images, so that a list can show what serves.
                      type: array
                      items:
                        type: string
                    cause:
                      description: Why the update was aborted, has passed its progress deadline, or was paused by the crash guard.
                      type: string
                    promotedAt:
                      description: When a person last promoted it, so that a repeat within 3 seconds does not end a second pause.
                      type: string
                    seal:
                      description: The status that this record belongs to. If that has changed, another controller has had a turn.
                      type: string
                    notifications:
                      description: Present while subscribers have yet to be told of something.
                      type: object
                      required:
                        - uid
                        - pending
                      properties:
                        uid:
                          type: string
                          description: The Rollout's. A copy that is restored from a backup has another, and sends nothing.
                        pending:
                          type: array
                          description: Events and earlier statuses, oldest first.
                          items:
                            type: object
                            required:
                              - id
                              - at
                            properties:
                              id:
                                type: string
                                description: Tells it from the others.
                              at:
                                type: string
                                description: When it happened.
                              event:
                                description: Absent for a change of status, at which a condition may have come true.
                                type: object
                                required:
                                  - type
                                  - reason
                                  - message
                                properties:
                                  type:
                                    type: string
                                    description: Normal or Warning.
                                  reason:
                                    type: string
                                    description: Its reason.
                                  message:
                                    type: string
                                    description: Its message.
                              revision:
                                description: The Rollout's revision at the time.
                                type: string
                              status:
                                description: The status at the time, as JSON. Absent if it is that of the next item.
                                type: string
                              notices:
                                description: What is still to be sent. Absent until the triggers have run.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - trigger
                                    - templates
                                    - service
                                    - recipient
                                  properties:
                                    trigger:
                                      type: string
                                      description: The trigger that called for it.
                                    templates:
                                      type: array
                                      description: The names of its templates.
                                      items:
                                        type: string
                                    service:
                                      type: string
                                      description: The service's name.
                                    recipient:
                                      type: string
                                      description: The recipient.
                                    selfService:
                                      description: It is served by the ConfigMap in the Rollout's own namespace.
                                      type: boolean
                                    key:
                                      description: The entry that the notified annotation gets once it has been sent.
                                      type: string
                        lapsed:
                          description: Entries that have yet to leave the notified annotation.
                          type: array
                          items:
                            type: string
                    journal:
                      description: Serin's latest write to each object, listed before it is sent, so that no controller decides without it.
                      type: array
                      items:
                        type: object
                        required:
                          - object
                          - version
                        properties:
                          object:
                            type: string
                            description: The object's kind, namespace and name.
                          version:
                            type: string
                            description: The resourceVersion that the write replaces, or 0 for a creation.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: analysistemplates.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AnalysisTemplate
    listKind: AnalysisTemplateList
    plural: analysistemplates
    singular: analysistemplate
    shortNames:
      - at
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Metrics by which the Rollouts and Experiments of one namespace can judge a version.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: The metrics, and the arguments that they take.
              properties:
                metrics:
                  type: array
                  description: What to measure, and how to judge it.
                  items:
                    type: object
                    required:
                      - name
                      - provider
                    properties:
                      name:
                        type: string
                        description: A name that is unique in the run.
                      provider:
                        type: object
                        description: "Where measurements come from: exactly one source."
                        properties:
                          prometheus:
                            description: Runs a PromQL query. NaN and infinities stay as they are, and a string or a native histogram is an error.
                            type: object
                            properties:
                              address:
                                description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                type: string
                              query:
                                description: The PromQL query. It is sent by POST, and again by GET if that gets 403, 405 or 501. The metric's metadata.ResolvedPrometheusQuery shows it as sent, and a measurement's metadata.warnings has the server's warnings.
                                type: string
                              rangeQuery:
                                description: Queries a range of time in place of an instant. The result is every sample of every series, in one list.
                                type: object
                                properties:
                                  start:
                                    description: An expression for the start time, such as `now() - duration("5m")`.
                                    type: string
                                  end:
                                    description: An expression for the end time, such as `now()`.
                                    type: string
                                  step:
                                    description: The time between samples, such as 1m.
                                    type: string
                              timeout:
                                description: "How many seconds to wait for an answer. Default: 30."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          compare:
                            description: Compares a canary with its baseline, by a sequential test on counts from Prometheus. Serin only.
                            type: object
                            required:
                              - canary
                              - baseline
                            properties:
                              prometheus:
                                description: How to reach Prometheus.
                                type: object
                                properties:
                                  address:
                                    description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                    type: string
                                  timeout:
                                    description: "How many seconds to wait for an answer. Default: 30."
                                    type: integer
                                    format: int64
                                  headers:
                                    description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - value
                                      properties:
                                        key:
                                          type: string
                                          description: The header's name.
                                        value:
                                          type: string
                                          description: Its value.
                                  authentication:
                                    description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                    type: object
                                    properties:
                                      basicAuth:
                                        description: Uses HTTP basic authentication.
                                        type: object
                                        properties:
                                          username:
                                            description: The user.
                                            type: string
                                          password:
                                            description: The password. Pass it as an argument from a Secret.
                                            type: string
                                      oauth2:
                                        description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                        type: object
                                        properties:
                                          tokenUrl:
                                            description: Where tokens are issued.
                                            type: string
                                          clientId:
                                            description: The client's ID.
                                            type: string
                                          clientSecret:
                                            description: The client's secret. Pass it as an argument from a Secret.
                                            type: string
                                          scopes:
                                            description: The scopes to ask for.
                                            type: array
                                            items:
                                              type: string
                                      sigv4:
                                        description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                        type: object
                                        properties:
                                          region:
                                            description: "The AWS region. Default: the one in the host's name."
                                            type: string
                                          profile:
                                            description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                            type: string
                                          roleArn:
                                            description: A role to assume first.
                                            type: string
                                  insecure:
                                    description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                    type: boolean
                              canary:
                                type: object
                                required:
                                  - total
                                description: The new version's requests.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              baseline:
                                type: object
                                required:
                                  - total
                                description: The requests to compare them with.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              alpha:
                                description: "The chance of failing a canary that is no worse, shared by the run's comparisons. Default: 5%."
                                type: string
                              beta:
                                description: "The chance of passing a canary that is beyond both tolerance and cleanRate. Default: 5%."
                                type: string
                              tolerance:
                                description: "A canary passes once its odds of a bad request are shown to be less than this much above the baseline's. It is at least 10%. Default: 50%."
                                type: string
                              cleanRate:
                                description: "A canary also passes once its share of bad requests is shown to be below this. 0% turns that off. Default: 0.1%."
                                type: string
                              deadline:
                                description: "How much traffic, in time, to look at before the result is Inconclusive. Default: 1h."
                                type: string
                              lag:
                                description: "How long a sample may take to reach Prometheus. Default: 30s."
                                type: string
                          web:
                            description: Calls a URL. Any status but 2xx is an error.
                            type: object
                            required:
                              - url
                            properties:
                              url:
                                type: string
                                description: The URL to call.
                              method:
                                description: "GET, POST or PUT. Default: GET."
                                type: string
                              body:
                                description: The request body, as text.
                                type: string
                              jsonBody:
                                description: The request body, as JSON, in place of body. It sets Content-Type.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              jsonPath:
                                description: "Picks the result out of the response in kubectl's JSONPath, such as `{$.data.ok}`, in up to 1,000 characters. The result is the first match, and no match is an error. Default: the whole response."
                                type: string
                              timeoutSeconds:
                                description: "How many seconds to wait for an answer. Default: 10."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          job:
                            description: Runs a Job, and succeeds if it does.
                            type: object
                            required:
                              - spec
                            properties:
                              metadata:
                                description: Labels and annotations for the Job.
                                type: object
                                properties:
                                  labels:
                                    description: Labels to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  annotations:
                                    description: Annotations to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                              spec:
                                type: object
                                description: "A Job spec: see `kubectl explain job.spec`."
                                x-kubernetes-preserve-unknown-fields: true
                          datadog:
                            description: Queries Datadog.
                            type: object
                            properties:
                              apiVersion:
                                description: "Datadog's API: v1 or v2. v1 takes only query. Default: v1."
                                type: string
                              query:
                                description: The one query to run. With v1, the result is the last point with data of its first series.
                                type: string
                              queries:
                                description: With v2, several queries by name, in place of query.
                                type: object
                                additionalProperties:
                                  type: string
                              formula:
                                description: With v2, combines the named queries, such as `errors / all`.
                                type: string
                              aggregator:
                                description: "With v2, reduces a series to one value: avg, min, max, sum, last, percentile, mean, l2norm or area. Default: last."
                                type: string
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                              requestTimeout:
                                description: "How long to wait for an answer. Default: 10s."
                                type: string
                              secretRef:
                                description: The Secret that holds api-key, app-key and, for a site other than api.datadoghq.com, address. Without it, the controller's DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used if all are set, and otherwise the Secret named datadog in its namespace.
                                type: object
                                properties:
                                  name:
                                    description: The Secret's name.
                                    type: string
                                  namespaced:
                                    description: Looks in the run's namespace, not the controller's.
                                    type: boolean
                          cloudWatch:
                            description: Queries Amazon CloudWatch. The controller needs AWS_REGION, and an identity that may call cloudwatch:GetMetricData. Only AWS_ENDPOINT_URL_CLOUDWATCH chooses another endpoint, such as a FIPS one.
                            type: object
                            required:
                              - metricDataQueries
                            properties:
                              metricDataQueries:
                                type: array
                                description: The queries for GetMetricData. Up to ten pages are joined. A series that is Forbidden or has an InternalError is an error, and one with PartialData is judged. A measurement's metadata.messages has the codes of CloudWatch's messages.
                                items:
                                  type: object
                                  properties:
                                    id:
                                      description: The name by which expressions refer to this query.
                                      type: string
                                    label:
                                      description: A name for people.
                                      type: string
                                    expression:
                                      description: Metric math over the other queries, in place of metricStat.
                                      type: string
                                    metricStat:
                                      description: One statistic of one metric.
                                      type: object
                                      properties:
                                        metric:
                                          description: The metric to read.
                                          type: object
                                          properties:
                                            namespace:
                                              description: The metric's namespace, such as AWS/ApplicationELB.
                                              type: string
                                            metricName:
                                              description: The metric's name.
                                              type: string
                                            dimensions:
                                              description: Narrows the metric down to one series.
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  name:
                                                    description: The dimension's name.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    type: string
                                        stat:
                                          description: The statistic, such as Sum or p99.
                                          type: string
                                        unit:
                                          description: Reads only data in this unit.
                                          type: string
                                        period:
                                          description: How many seconds each data point covers.
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                    period:
                                      description: How many seconds each data point covers.
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                                    returnData:
                                      description: Whether this query's data is part of the result.
                                      type: boolean
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                          kayenta:
                            description: Has Kayenta compare a canary with a baseline. Set initialDelay, so that the first measurement has data. A measurement is polled every 15 seconds for up to an hour, and a restarted controller goes on from its metadata.canaryExecutionId.
                            type: object
                            required:
                              - address
                              - application
                              - canaryConfigName
                              - configurationAccountName
                              - metricsAccountName
                              - storageAccountName
                              - threshold
                              - scopes
                            properties:
                              address:
                                type: string
                                description: Kayenta's URL. It may hold a user and password.
                              application:
                                type: string
                                description: The application under test.
                              canaryConfigName:
                                type: string
                                description: The canary configuration to judge by.
                              configurationAccountName:
                                type: string
                                description: The account that holds that configuration.
                              metricsAccountName:
                                type: string
                                description: The account that supplies metrics.
                              storageAccountName:
                                type: string
                                description: The account that stores results.
                              lookback:
                                description: Where a scope has no start, judges from the start of the run, not the metric's last interval.
                                type: boolean
                              threshold:
                                type: object
                                required:
                                  - pass
                                  - marginal
                                description: What the score means. The metric's conditions have no effect.
                                properties:
                                  pass:
                                    type: integer
                                    description: The lowest score that succeeds.
                                    format: int64
                                  marginal:
                                    type: integer
                                    description: The lowest score that is inconclusive, not failed.
                                    format: int64
                              scopes:
                                type: array
                                description: What to compare.
                                items:
                                  type: object
                                  required:
                                    - name
                                    - controlScope
                                    - experimentScope
                                  properties:
                                    name:
                                      type: string
                                      description: The scope's name in the canary configuration.
                                    controlScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The baseline's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                                    experimentScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The canary's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                          newRelic:
                            description: Queries New Relic.
                            type: object
                            required:
                              - query
                            properties:
                              query:
                                type: string
                                description: The NRQL query to run. The metric's metadata.ResolvedNewRelicQuery shows it as sent.
                              profile:
                                description: "The Secret in the controller's namespace that holds personal-api-key (a user key) and account-id. It may also hold region (us unless it says eu, jp, gov, fedramp or staging), or base-url-nerdgraph for another URL. Default: newrelic."
                                type: string
                              timeout:
                                description: "How many seconds the query may run. The reply may take 10 more. Default: 5."
                                type: integer
                                format: int64
                          graphite:
                            description: Queries Graphite.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The text after `/render?`, such as `target=shop.failed&from=-5min`. All white space is removed, so write a space as %20, and a plus as %2B. Without from, Graphite looks back 24 hours.
                                type: string
                          influxdb:
                            description: Runs a Flux query on InfluxDB 2.
                            type: object
                            properties:
                              profile:
                                description: "The Secret in the controller's namespace that holds address, authToken and org. Default: influxdb."
                                type: string
                              query:
                                description: The Flux query to run.
                                type: string
                          wavefront:
                            description: Queries Wavefront. A measurement's value shows two decimals, while conditions see them all. Its metadata has the points' timestamps, their drift from the present in seconds, and any warnings.
                            type: object
                            properties:
                              address:
                                description: The instance's host name, such as example.wavefront.com, which is reached by HTTPS. The Secret wavefront-api-tokens in the controller's namespace holds its token, under that name as the key.
                                type: string
                              query:
                                description: The query to run. Each series gives its point nearest to the present.
                                type: string
                          skywalking:
                            description: Queries Apache SkyWalking.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The GraphQL query to run. Its variable $duration is the last interval, by the minute, in the server's time zone.
                                type: string
                              interval:
                                description: How far back to look, such as 3m. It is required.
                                type: string
                          plugin:
                            description: Settings for a metric plugin, under its name. The controller must have that plugin.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                      successCondition:
                        description: An expression over `result` that is true of a good measurement.
                        type: string
                      failureCondition:
                        description: An expression over `result` that is true of a bad one.
                        type: string
                      initialDelay:
                        description: How long to wait from the run's start to the first measurement, such as 5m.
                        type: string
                      interval:
                        description: How long to wait from the end of one measurement to the next, at least 1s. After an error the wait is 10s.
                        type: string
                      count:
                        description: "How many measurements to take. Errors are not counted. Default: 1, or no limit if there is an interval."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      failureLimit:
                        description: "How many measurements may fail. One more makes the metric Failed. -1 allows any number, and needs consecutiveSuccessLimit. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      inconclusiveLimit:
                        description: "How many measurements may be inconclusive. One more makes the metric Inconclusive. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveErrorLimit:
                        description: "How many errors may come in a row. One more ends the metric as Error. Default: 4."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveSuccessLimit:
                        description: How many good measurements in a row make the metric Successful. If count is reached first, it is Inconclusive.
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                templates:
                  description: The templates whose metrics are combined in one run.
                  type: array
                  items:
                    type: object
                    properties:
                      templateName:
                        description: The template's name.
                        type: string
                      clusterScope:
                        description: Whether it is a ClusterAnalysisTemplate.
                        type: boolean
                args:
                  description: The metrics' arguments.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: "The name by which metrics use it: `{{args.NAME}}`."
                      value:
                        description: A literal value. In a template, the default.
                        type: string
                      valueFrom:
                        description: Where to find the value.
                        type: object
                        properties:
                          secretKeyRef:
                            description: Takes the value from a Secret in the run's namespace.
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                description: The Secret's name.
                              key:
                                type: string
                                description: The key in it.
                          fieldRef:
                            description: Takes the value from a field of the Rollout.
                            type: object
                            required:
                              - fieldPath
                            properties:
                              fieldPath:
                                type: string
                                description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                dryRun:
                  description: Metrics that are measured but do not affect the result.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                measurementRetention:
                  description: How many measurements the status keeps for particular metrics.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                      - limit
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                      limit:
                        type: integer
                        description: How many of its latest measurements to keep.
                        format: int32
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusteranalysistemplates.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: ClusterAnalysisTemplate
    listKind: ClusterAnalysisTemplateList
    plural: clusteranalysistemplates
    singular: clusteranalysistemplate
    shortNames:
      - cat
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Metrics by which Rollouts and Experiments in any namespace can judge a version.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: The metrics, and the arguments that they take.
              properties:
                metrics:
                  type: array
                  description: What to measure, and how to judge it.
                  items:
                    type: object
                    required:
                      - name
                      - provider
                    properties:
                      name:
                        type: string
                        description: A name that is unique in the run.
                      provider:
                        type: object
                        description: "Where measurements come from: exactly one source."
                        properties:
                          prometheus:
                            description: Runs a PromQL query. NaN and infinities stay as they are, and a string or a native histogram is an error.
                            type: object
                            properties:
                              address:
                                description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                type: string
                              query:
                                description: The PromQL query. It is sent by POST, and again by GET if that gets 403, 405 or 501. The metric's metadata.ResolvedPrometheusQuery shows it as sent, and a measurement's metadata.warnings has the server's warnings.
                                type: string
                              rangeQuery:
                                description: Queries a range of time in place of an instant. The result is every sample of every series, in one list.
                                type: object
                                properties:
                                  start:
                                    description: An expression for the start time, such as `now() - duration("5m")`.
                                    type: string
                                  end:
                                    description: An expression for the end time, such as `now()`.
                                    type: string
                                  step:
                                    description: The time between samples, such as 1m.
                                    type: string
                              timeout:
                                description: "How many seconds to wait for an answer. Default: 30."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          compare:
                            description: Compares a canary with its baseline, by a sequential test on counts from Prometheus. Serin only.
                            type: object
                            required:
                              - canary
                              - baseline
                            properties:
                              prometheus:
                                description: How to reach Prometheus.
                                type: object
                                properties:
                                  address:
                                    description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                    type: string
                                  timeout:
                                    description: "How many seconds to wait for an answer. Default: 30."
                                    type: integer
                                    format: int64
                                  headers:
                                    description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - value
                                      properties:
                                        key:
                                          type: string
                                          description: The header's name.
                                        value:
                                          type: string
                                          description: Its value.
                                  authentication:
                                    description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                    type: object
                                    properties:
                                      basicAuth:
                                        description: Uses HTTP basic authentication.
                                        type: object
                                        properties:
                                          username:
                                            description: The user.
                                            type: string
                                          password:
                                            description: The password. Pass it as an argument from a Secret.
                                            type: string
                                      oauth2:
                                        description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                        type: object
                                        properties:
                                          tokenUrl:
                                            description: Where tokens are issued.
                                            type: string
                                          clientId:
                                            description: The client's ID.
                                            type: string
                                          clientSecret:
                                            description: The client's secret. Pass it as an argument from a Secret.
                                            type: string
                                          scopes:
                                            description: The scopes to ask for.
                                            type: array
                                            items:
                                              type: string
                                      sigv4:
                                        description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                        type: object
                                        properties:
                                          region:
                                            description: "The AWS region. Default: the one in the host's name."
                                            type: string
                                          profile:
                                            description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                            type: string
                                          roleArn:
                                            description: A role to assume first.
                                            type: string
                                  insecure:
                                    description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                    type: boolean
                              canary:
                                type: object
                                required:
                                  - total
                                description: The new version's requests.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              baseline:
                                type: object
                                required:
                                  - total
                                description: The requests to compare them with.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              alpha:
                                description: "The chance of failing a canary that is no worse, shared by the run's comparisons. Default: 5%."
                                type: string
                              beta:
                                description: "The chance of passing a canary that is beyond both tolerance and cleanRate. Default: 5%."
                                type: string
                              tolerance:
                                description: "A canary passes once its odds of a bad request are shown to be less than this much above the baseline's. It is at least 10%. Default: 50%."
                                type: string
                              cleanRate:
                                description: "A canary also passes once its share of bad requests is shown to be below this. 0% turns that off. Default: 0.1%."
                                type: string
                              deadline:
                                description: "How much traffic, in time, to look at before the result is Inconclusive. Default: 1h."
                                type: string
                              lag:
                                description: "How long a sample may take to reach Prometheus. Default: 30s."
                                type: string
                          web:
                            description: Calls a URL. Any status but 2xx is an error.
                            type: object
                            required:
                              - url
                            properties:
                              url:
                                type: string
                                description: The URL to call.
                              method:
                                description: "GET, POST or PUT. Default: GET."
                                type: string
                              body:
                                description: The request body, as text.
                                type: string
                              jsonBody:
                                description: The request body, as JSON, in place of body. It sets Content-Type.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              jsonPath:
                                description: "Picks the result out of the response in kubectl's JSONPath, such as `{$.data.ok}`, in up to 1,000 characters. The result is the first match, and no match is an error. Default: the whole response."
                                type: string
                              timeoutSeconds:
                                description: "How many seconds to wait for an answer. Default: 10."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          job:
                            description: Runs a Job, and succeeds if it does.
                            type: object
                            required:
                              - spec
                            properties:
                              metadata:
                                description: Labels and annotations for the Job.
                                type: object
                                properties:
                                  labels:
                                    description: Labels to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  annotations:
                                    description: Annotations to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                              spec:
                                type: object
                                description: "A Job spec: see `kubectl explain job.spec`."
                                x-kubernetes-preserve-unknown-fields: true
                          datadog:
                            description: Queries Datadog.
                            type: object
                            properties:
                              apiVersion:
                                description: "Datadog's API: v1 or v2. v1 takes only query. Default: v1."
                                type: string
                              query:
                                description: The one query to run. With v1, the result is the last point with data of its first series.
                                type: string
                              queries:
                                description: With v2, several queries by name, in place of query.
                                type: object
                                additionalProperties:
                                  type: string
                              formula:
                                description: With v2, combines the named queries, such as `errors / all`.
                                type: string
                              aggregator:
                                description: "With v2, reduces a series to one value: avg, min, max, sum, last, percentile, mean, l2norm or area. Default: last."
                                type: string
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                              requestTimeout:
                                description: "How long to wait for an answer. Default: 10s."
                                type: string
                              secretRef:
                                description: The Secret that holds api-key, app-key and, for a site other than api.datadoghq.com, address. Without it, the controller's DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used if all are set, and otherwise the Secret named datadog in its namespace.
                                type: object
                                properties:
                                  name:
                                    description: The Secret's name.
                                    type: string
                                  namespaced:
                                    description: Looks in the run's namespace, not the controller's.
                                    type: boolean
                          cloudWatch:
                            description: Queries Amazon CloudWatch. The controller needs AWS_REGION, and an identity that may call cloudwatch:GetMetricData. Only AWS_ENDPOINT_URL_CLOUDWATCH chooses another endpoint, such as a FIPS one.
                            type: object
                            required:
                              - metricDataQueries
                            properties:
                              metricDataQueries:
                                type: array
                                description: The queries for GetMetricData. Up to ten pages are joined. A series that is Forbidden or has an InternalError is an error, and one with PartialData is judged. A measurement's metadata.messages has the codes of CloudWatch's messages.
                                items:
                                  type: object
                                  properties:
                                    id:
                                      description: The name by which expressions refer to this query.
                                      type: string
                                    label:
                                      description: A name for people.
                                      type: string
                                    expression:
                                      description: Metric math over the other queries, in place of metricStat.
                                      type: string
                                    metricStat:
                                      description: One statistic of one metric.
                                      type: object
                                      properties:
                                        metric:
                                          description: The metric to read.
                                          type: object
                                          properties:
                                            namespace:
                                              description: The metric's namespace, such as AWS/ApplicationELB.
                                              type: string
                                            metricName:
                                              description: The metric's name.
                                              type: string
                                            dimensions:
                                              description: Narrows the metric down to one series.
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  name:
                                                    description: The dimension's name.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    type: string
                                        stat:
                                          description: The statistic, such as Sum or p99.
                                          type: string
                                        unit:
                                          description: Reads only data in this unit.
                                          type: string
                                        period:
                                          description: How many seconds each data point covers.
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                    period:
                                      description: How many seconds each data point covers.
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                                    returnData:
                                      description: Whether this query's data is part of the result.
                                      type: boolean
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                          kayenta:
                            description: Has Kayenta compare a canary with a baseline. Set initialDelay, so that the first measurement has data. A measurement is polled every 15 seconds for up to an hour, and a restarted controller goes on from its metadata.canaryExecutionId.
                            type: object
                            required:
                              - address
                              - application
                              - canaryConfigName
                              - configurationAccountName
                              - metricsAccountName
                              - storageAccountName
                              - threshold
                              - scopes
                            properties:
                              address:
                                type: string
                                description: Kayenta's URL. It may hold a user and password.
                              application:
                                type: string
                                description: The application under test.
                              canaryConfigName:
                                type: string
                                description: The canary configuration to judge by.
                              configurationAccountName:
                                type: string
                                description: The account that holds that configuration.
                              metricsAccountName:
                                type: string
                                description: The account that supplies metrics.
                              storageAccountName:
                                type: string
                                description: The account that stores results.
                              lookback:
                                description: Where a scope has no start, judges from the start of the run, not the metric's last interval.
                                type: boolean
                              threshold:
                                type: object
                                required:
                                  - pass
                                  - marginal
                                description: What the score means. The metric's conditions have no effect.
                                properties:
                                  pass:
                                    type: integer
                                    description: The lowest score that succeeds.
                                    format: int64
                                  marginal:
                                    type: integer
                                    description: The lowest score that is inconclusive, not failed.
                                    format: int64
                              scopes:
                                type: array
                                description: What to compare.
                                items:
                                  type: object
                                  required:
                                    - name
                                    - controlScope
                                    - experimentScope
                                  properties:
                                    name:
                                      type: string
                                      description: The scope's name in the canary configuration.
                                    controlScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The baseline's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                                    experimentScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The canary's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                          newRelic:
                            description: Queries New Relic.
                            type: object
                            required:
                              - query
                            properties:
                              query:
                                type: string
                                description: The NRQL query to run. The metric's metadata.ResolvedNewRelicQuery shows it as sent.
                              profile:
                                description: "The Secret in the controller's namespace that holds personal-api-key (a user key) and account-id. It may also hold region (us unless it says eu, jp, gov, fedramp or staging), or base-url-nerdgraph for another URL. Default: newrelic."
                                type: string
                              timeout:
                                description: "How many seconds the query may run. The reply may take 10 more. Default: 5."
                                type: integer
                                format: int64
                          graphite:
                            description: Queries Graphite.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The text after `/render?`, such as `target=shop.failed&from=-5min`. All white space is removed, so write a space as %20, and a plus as %2B. Without from, Graphite looks back 24 hours.
                                type: string
                          influxdb:
                            description: Runs a Flux query on InfluxDB 2.
                            type: object
                            properties:
                              profile:
                                description: "The Secret in the controller's namespace that holds address, authToken and org. Default: influxdb."
                                type: string
                              query:
                                description: The Flux query to run.
                                type: string
                          wavefront:
                            description: Queries Wavefront. A measurement's value shows two decimals, while conditions see them all. Its metadata has the points' timestamps, their drift from the present in seconds, and any warnings.
                            type: object
                            properties:
                              address:
                                description: The instance's host name, such as example.wavefront.com, which is reached by HTTPS. The Secret wavefront-api-tokens in the controller's namespace holds its token, under that name as the key.
                                type: string
                              query:
                                description: The query to run. Each series gives its point nearest to the present.
                                type: string
                          skywalking:
                            description: Queries Apache SkyWalking.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The GraphQL query to run. Its variable $duration is the last interval, by the minute, in the server's time zone.
                                type: string
                              interval:
                                description: How far back to look, such as 3m. It is required.
                                type: string
                          plugin:
                            description: Settings for a metric plugin, under its name. The controller must have that plugin.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                      successCondition:
                        description: An expression over `result` that is true of a good measurement.
                        type: string
                      failureCondition:
                        description: An expression over `result` that is true of a bad one.
                        type: string
                      initialDelay:
                        description: How long to wait from the run's start to the first measurement, such as 5m.
                        type: string
                      interval:
                        description: How long to wait from the end of one measurement to the next, at least 1s. After an error the wait is 10s.
                        type: string
                      count:
                        description: "How many measurements to take. Errors are not counted. Default: 1, or no limit if there is an interval."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      failureLimit:
                        description: "How many measurements may fail. One more makes the metric Failed. -1 allows any number, and needs consecutiveSuccessLimit. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      inconclusiveLimit:
                        description: "How many measurements may be inconclusive. One more makes the metric Inconclusive. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveErrorLimit:
                        description: "How many errors may come in a row. One more ends the metric as Error. Default: 4."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveSuccessLimit:
                        description: How many good measurements in a row make the metric Successful. If count is reached first, it is Inconclusive.
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                templates:
                  description: The templates whose metrics are combined in one run.
                  type: array
                  items:
                    type: object
                    properties:
                      templateName:
                        description: The template's name.
                        type: string
                      clusterScope:
                        description: Whether it is a ClusterAnalysisTemplate.
                        type: boolean
                args:
                  description: The metrics' arguments.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: "The name by which metrics use it: `{{args.NAME}}`."
                      value:
                        description: A literal value. In a template, the default.
                        type: string
                      valueFrom:
                        description: Where to find the value.
                        type: object
                        properties:
                          secretKeyRef:
                            description: Takes the value from a Secret in the run's namespace.
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                description: The Secret's name.
                              key:
                                type: string
                                description: The key in it.
                          fieldRef:
                            description: Takes the value from a field of the Rollout.
                            type: object
                            required:
                              - fieldPath
                            properties:
                              fieldPath:
                                type: string
                                description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                dryRun:
                  description: Metrics that are measured but do not affect the result.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                measurementRetention:
                  description: How many measurements the status keeps for particular metrics.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                      - limit
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                      limit:
                        type: integer
                        description: How many of its latest measurements to keep.
                        format: int32
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: analysisruns.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AnalysisRun
    listKind: AnalysisRunList
    plural: analysisruns
    singular: analysisrun
    shortNames:
      - ar
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
          description: Its phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: One run of a set of metrics, which ends in a verdict.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - metrics
              description: The metrics, with values for their arguments.
              properties:
                metrics:
                  type: array
                  description: What to measure, and how to judge it.
                  items:
                    type: object
                    required:
                      - name
                      - provider
                    properties:
                      name:
                        type: string
                        description: A name that is unique in the run.
                      provider:
                        type: object
                        description: "Where measurements come from: exactly one source."
                        properties:
                          prometheus:
                            description: Runs a PromQL query. NaN and infinities stay as they are, and a string or a native histogram is an error.
                            type: object
                            properties:
                              address:
                                description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                type: string
                              query:
                                description: The PromQL query. It is sent by POST, and again by GET if that gets 403, 405 or 501. The metric's metadata.ResolvedPrometheusQuery shows it as sent, and a measurement's metadata.warnings has the server's warnings.
                                type: string
                              rangeQuery:
                                description: Queries a range of time in place of an instant. The result is every sample of every series, in one list.
                                type: object
                                properties:
                                  start:
                                    description: An expression for the start time, such as `now() - duration("5m")`.
                                    type: string
                                  end:
                                    description: An expression for the end time, such as `now()`.
                                    type: string
                                  step:
                                    description: The time between samples, such as 1m.
                                    type: string
                              timeout:
                                description: "How many seconds to wait for an answer. Default: 30."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          compare:
                            description: Compares a canary with its baseline, by a sequential test on counts from Prometheus. Serin only.
                            type: object
                            required:
                              - canary
                              - baseline
                            properties:
                              prometheus:
                                description: How to reach Prometheus.
                                type: object
                                properties:
                                  address:
                                    description: "The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."
                                    type: string
                                  timeout:
                                    description: "How many seconds to wait for an answer. Default: 30."
                                    type: integer
                                    format: int64
                                  headers:
                                    description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - value
                                      properties:
                                        key:
                                          type: string
                                          description: The header's name.
                                        value:
                                          type: string
                                          description: Its value.
                                  authentication:
                                    description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                    type: object
                                    properties:
                                      basicAuth:
                                        description: Uses HTTP basic authentication.
                                        type: object
                                        properties:
                                          username:
                                            description: The user.
                                            type: string
                                          password:
                                            description: The password. Pass it as an argument from a Secret.
                                            type: string
                                      oauth2:
                                        description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                        type: object
                                        properties:
                                          tokenUrl:
                                            description: Where tokens are issued.
                                            type: string
                                          clientId:
                                            description: The client's ID.
                                            type: string
                                          clientSecret:
                                            description: The client's secret. Pass it as an argument from a Secret.
                                            type: string
                                          scopes:
                                            description: The scopes to ask for.
                                            type: array
                                            items:
                                              type: string
                                      sigv4:
                                        description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                        type: object
                                        properties:
                                          region:
                                            description: "The AWS region. Default: the one in the host's name."
                                            type: string
                                          profile:
                                            description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                            type: string
                                          roleArn:
                                            description: A role to assume first.
                                            type: string
                                  insecure:
                                    description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                    type: boolean
                              canary:
                                type: object
                                required:
                                  - total
                                description: The new version's requests.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              baseline:
                                type: object
                                required:
                                  - total
                                description: The requests to compare them with.
                                properties:
                                  total:
                                    type: string
                                    description: A series selector for the counters of all requests, with no function or range.
                                  bad:
                                    description: A series selector for the counters of bad requests.
                                    type: string
                                  good:
                                    description: A series selector for the counters of good requests, such as a histogram bucket, in place of bad.
                                    type: string
                              alpha:
                                description: "The chance of failing a canary that is no worse, shared by the run's comparisons. Default: 5%."
                                type: string
                              beta:
                                description: "The chance of passing a canary that is beyond both tolerance and cleanRate. Default: 5%."
                                type: string
                              tolerance:
                                description: "A canary passes once its odds of a bad request are shown to be less than this much above the baseline's. It is at least 10%. Default: 50%."
                                type: string
                              cleanRate:
                                description: "A canary also passes once its share of bad requests is shown to be below this. 0% turns that off. Default: 0.1%."
                                type: string
                              deadline:
                                description: "How much traffic, in time, to look at before the result is Inconclusive. Default: 1h."
                                type: string
                              lag:
                                description: "How long a sample may take to reach Prometheus. Default: 30s."
                                type: string
                          web:
                            description: Calls a URL. Any status but 2xx is an error.
                            type: object
                            required:
                              - url
                            properties:
                              url:
                                type: string
                                description: The URL to call.
                              method:
                                description: "GET, POST or PUT. Default: GET."
                                type: string
                              body:
                                description: The request body, as text.
                                type: string
                              jsonBody:
                                description: The request body, as JSON, in place of body. It sets Content-Type.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              jsonPath:
                                description: "Picks the result out of the response in kubectl's JSONPath, such as `{$.data.ok}`, in up to 1,000 characters. The result is the first match, and no match is an error. Default: the whole response."
                                type: string
                              timeoutSeconds:
                                description: "How many seconds to wait for an answer. Default: 10."
                                type: integer
                                format: int64
                              headers:
                                description: HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - value
                                  properties:
                                    key:
                                      type: string
                                      description: The header's name.
                                    value:
                                      type: string
                                      description: Its value.
                              authentication:
                                description: "How to authenticate: at most one of basicAuth, oauth2 and sigv4."
                                type: object
                                properties:
                                  basicAuth:
                                    description: Uses HTTP basic authentication.
                                    type: object
                                    properties:
                                      username:
                                        description: The user.
                                        type: string
                                      password:
                                        description: The password. Pass it as an argument from a Secret.
                                        type: string
                                  oauth2:
                                    description: Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.
                                    type: object
                                    properties:
                                      tokenUrl:
                                        description: Where tokens are issued.
                                        type: string
                                      clientId:
                                        description: The client's ID.
                                        type: string
                                      clientSecret:
                                        description: The client's secret. Pass it as an argument from a Secret.
                                        type: string
                                      scopes:
                                        description: The scopes to ask for.
                                        type: array
                                        items:
                                          type: string
                                  sigv4:
                                    description: Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.
                                    type: object
                                    properties:
                                      region:
                                        description: "The AWS region. Default: the one in the host's name."
                                        type: string
                                      profile:
                                        description: "The AWS profile to sign with. Default: the controller's AWS identity."
                                        type: string
                                      roleArn:
                                        description: A role to assume first.
                                        type: string
                              insecure:
                                description: Skips the check of the server's TLS certificate, and of tokenUrl's.
                                type: boolean
                          job:
                            description: Runs a Job, and succeeds if it does.
                            type: object
                            required:
                              - spec
                            properties:
                              metadata:
                                description: Labels and annotations for the Job.
                                type: object
                                properties:
                                  labels:
                                    description: Labels to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  annotations:
                                    description: Annotations to add.
                                    type: object
                                    additionalProperties:
                                      type: string
                              spec:
                                type: object
                                description: "A Job spec: see `kubectl explain job.spec`."
                                x-kubernetes-preserve-unknown-fields: true
                          datadog:
                            description: Queries Datadog.
                            type: object
                            properties:
                              apiVersion:
                                description: "Datadog's API: v1 or v2. v1 takes only query. Default: v1."
                                type: string
                              query:
                                description: The one query to run. With v1, the result is the last point with data of its first series.
                                type: string
                              queries:
                                description: With v2, several queries by name, in place of query.
                                type: object
                                additionalProperties:
                                  type: string
                              formula:
                                description: With v2, combines the named queries, such as `errors / all`.
                                type: string
                              aggregator:
                                description: "With v2, reduces a series to one value: avg, min, max, sum, last, percentile, mean, l2norm or area. Default: last."
                                type: string
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                              requestTimeout:
                                description: "How long to wait for an answer. Default: 10s."
                                type: string
                              secretRef:
                                description: The Secret that holds api-key, app-key and, for a site other than api.datadoghq.com, address. Without it, the controller's DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used if all are set, and otherwise the Secret named datadog in its namespace.
                                type: object
                                properties:
                                  name:
                                    description: The Secret's name.
                                    type: string
                                  namespaced:
                                    description: Looks in the run's namespace, not the controller's.
                                    type: boolean
                          cloudWatch:
                            description: Queries Amazon CloudWatch. The controller needs AWS_REGION, and an identity that may call cloudwatch:GetMetricData. Only AWS_ENDPOINT_URL_CLOUDWATCH chooses another endpoint, such as a FIPS one.
                            type: object
                            required:
                              - metricDataQueries
                            properties:
                              metricDataQueries:
                                type: array
                                description: The queries for GetMetricData. Up to ten pages are joined. A series that is Forbidden or has an InternalError is an error, and one with PartialData is judged. A measurement's metadata.messages has the codes of CloudWatch's messages.
                                items:
                                  type: object
                                  properties:
                                    id:
                                      description: The name by which expressions refer to this query.
                                      type: string
                                    label:
                                      description: A name for people.
                                      type: string
                                    expression:
                                      description: Metric math over the other queries, in place of metricStat.
                                      type: string
                                    metricStat:
                                      description: One statistic of one metric.
                                      type: object
                                      properties:
                                        metric:
                                          description: The metric to read.
                                          type: object
                                          properties:
                                            namespace:
                                              description: The metric's namespace, such as AWS/ApplicationELB.
                                              type: string
                                            metricName:
                                              description: The metric's name.
                                              type: string
                                            dimensions:
                                              description: Narrows the metric down to one series.
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  name:
                                                    description: The dimension's name.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    type: string
                                        stat:
                                          description: The statistic, such as Sum or p99.
                                          type: string
                                        unit:
                                          description: Reads only data in this unit.
                                          type: string
                                        period:
                                          description: How many seconds each data point covers.
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                    period:
                                      description: How many seconds each data point covers.
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                                    returnData:
                                      description: Whether this query's data is part of the result.
                                      type: boolean
                              interval:
                                description: "How far back to look. Default: 5m."
                                type: string
                          kayenta:
                            description: Has Kayenta compare a canary with a baseline. Set initialDelay, so that the first measurement has data. A measurement is polled every 15 seconds for up to an hour, and a restarted controller goes on from its metadata.canaryExecutionId.
                            type: object
                            required:
                              - address
                              - application
                              - canaryConfigName
                              - configurationAccountName
                              - metricsAccountName
                              - storageAccountName
                              - threshold
                              - scopes
                            properties:
                              address:
                                type: string
                                description: Kayenta's URL. It may hold a user and password.
                              application:
                                type: string
                                description: The application under test.
                              canaryConfigName:
                                type: string
                                description: The canary configuration to judge by.
                              configurationAccountName:
                                type: string
                                description: The account that holds that configuration.
                              metricsAccountName:
                                type: string
                                description: The account that supplies metrics.
                              storageAccountName:
                                type: string
                                description: The account that stores results.
                              lookback:
                                description: Where a scope has no start, judges from the start of the run, not the metric's last interval.
                                type: boolean
                              threshold:
                                type: object
                                required:
                                  - pass
                                  - marginal
                                description: What the score means. The metric's conditions have no effect.
                                properties:
                                  pass:
                                    type: integer
                                    description: The lowest score that succeeds.
                                    format: int64
                                  marginal:
                                    type: integer
                                    description: The lowest score that is inconclusive, not failed.
                                    format: int64
                              scopes:
                                type: array
                                description: What to compare.
                                items:
                                  type: object
                                  required:
                                    - name
                                    - controlScope
                                    - experimentScope
                                  properties:
                                    name:
                                      type: string
                                      description: The scope's name in the canary configuration.
                                    controlScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The baseline's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                                    experimentScope:
                                      type: object
                                      required:
                                        - scope
                                        - region
                                        - step
                                      description: The canary's data.
                                      properties:
                                        scope:
                                          type: string
                                          description: Selects the series in the metric store.
                                        region:
                                          type: string
                                          description: The region to read from.
                                        step:
                                          type: integer
                                          description: The seconds between samples.
                                          format: int64
                                        start:
                                          description: "When the data starts. Default: one interval ago, or with lookback when the run began."
                                          type: string
                                        end:
                                          description: "When the data ends. Default: now."
                                          type: string
                          newRelic:
                            description: Queries New Relic.
                            type: object
                            required:
                              - query
                            properties:
                              query:
                                type: string
                                description: The NRQL query to run. The metric's metadata.ResolvedNewRelicQuery shows it as sent.
                              profile:
                                description: "The Secret in the controller's namespace that holds personal-api-key (a user key) and account-id. It may also hold region (us unless it says eu, jp, gov, fedramp or staging), or base-url-nerdgraph for another URL. Default: newrelic."
                                type: string
                              timeout:
                                description: "How many seconds the query may run. The reply may take 10 more. Default: 5."
                                type: integer
                                format: int64
                          graphite:
                            description: Queries Graphite.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The text after `/render?`, such as `target=shop.failed&from=-5min`. All white space is removed, so write a space as %20, and a plus as %2B. Without from, Graphite looks back 24 hours.
                                type: string
                          influxdb:
                            description: Runs a Flux query on InfluxDB 2.
                            type: object
                            properties:
                              profile:
                                description: "The Secret in the controller's namespace that holds address, authToken and org. Default: influxdb."
                                type: string
                              query:
                                description: The Flux query to run.
                                type: string
                          wavefront:
                            description: Queries Wavefront. A measurement's value shows two decimals, while conditions see them all. Its metadata has the points' timestamps, their drift from the present in seconds, and any warnings.
                            type: object
                            properties:
                              address:
                                description: The instance's host name, such as example.wavefront.com, which is reached by HTTPS. The Secret wavefront-api-tokens in the controller's namespace holds its token, under that name as the key.
                                type: string
                              query:
                                description: The query to run. Each series gives its point nearest to the present.
                                type: string
                          skywalking:
                            description: Queries Apache SkyWalking.
                            type: object
                            properties:
                              address:
                                description: The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.
                                type: string
                              query:
                                description: The GraphQL query to run. Its variable $duration is the last interval, by the minute, in the server's time zone.
                                type: string
                              interval:
                                description: How far back to look, such as 3m. It is required.
                                type: string
                          plugin:
                            description: Settings for a metric plugin, under its name. The controller must have that plugin.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                      successCondition:
                        description: An expression over `result` that is true of a good measurement.
                        type: string
                      failureCondition:
                        description: An expression over `result` that is true of a bad one.
                        type: string
                      initialDelay:
                        description: How long to wait from the run's start to the first measurement, such as 5m.
                        type: string
                      interval:
                        description: How long to wait from the end of one measurement to the next, at least 1s. After an error the wait is 10s.
                        type: string
                      count:
                        description: "How many measurements to take. Errors are not counted. Default: 1, or no limit if there is an interval."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      failureLimit:
                        description: "How many measurements may fail. One more makes the metric Failed. -1 allows any number, and needs consecutiveSuccessLimit. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      inconclusiveLimit:
                        description: "How many measurements may be inconclusive. One more makes the metric Inconclusive. Default: 0."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveErrorLimit:
                        description: "How many errors may come in a row. One more ends the metric as Error. Default: 4."
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      consecutiveSuccessLimit:
                        description: How many good measurements in a row make the metric Successful. If count is reached first, it is Inconclusive.
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                args:
                  description: The metrics' arguments.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: "The name by which metrics use it: `{{args.NAME}}`."
                      value:
                        description: A literal value. In a template, the default.
                        type: string
                      valueFrom:
                        description: Where to find the value.
                        type: object
                        properties:
                          secretKeyRef:
                            description: Takes the value from a Secret in the run's namespace.
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                type: string
                                description: The Secret's name.
                              key:
                                type: string
                                description: The key in it.
                          fieldRef:
                            description: Takes the value from a field of the Rollout.
                            type: object
                            required:
                              - fieldPath
                            properties:
                              fieldPath:
                                type: string
                                description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                dryRun:
                  description: Metrics that are measured but do not affect the result.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                measurementRetention:
                  description: How many measurements the status keeps for particular metrics.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                      - limit
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                      limit:
                        type: integer
                        description: How many of its latest measurements to keep.
                        format: int32
                terminate:
                  description: Set it to end the run early.
                  type: boolean
                ttlStrategy:
                  description: How long the run is kept once it has ended.
                  type: object
                  properties:
                    secondsAfterCompletion:
                      description: How many seconds to keep it after any result.
                      type: integer
                      format: int32
                    secondsAfterSuccess:
                      description: How many seconds to keep it after a success, in place of secondsAfterCompletion.
                      type: integer
                      format: int32
                    secondsAfterFailure:
                      description: How many seconds to keep it after a failure, in place of secondsAfterCompletion.
                      type: integer
                      format: int32
            status:
              description: What has been measured, and the verdict.
              type: object
              required:
                - phase
              properties:
                phase:
                  type: string
                  description: Pending, Running, Successful, Failed, Error or Inconclusive.
                message:
                  description: Why it is in that phase.
                  type: string
                startedAt:
                  description: When the run began.
                  type: string
                  format: date-time
                completedAt:
                  description: When it ended.
                  type: string
                  format: date-time
                metricResults:
                  description: Each metric's measurements, and a count of their results.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - phase
                    properties:
                      name:
                        type: string
                        description: The metric's name.
                      phase:
                        type: string
                        description: Pending, Running, Successful, Failed, Error or Inconclusive.
                      message:
                        description: Why it is in that phase.
                        type: string
                      measurements:
                        description: The latest measurements.
                        type: array
                        items:
                          type: object
                          required:
                            - phase
                          properties:
                            phase:
                              type: string
                              description: Pending, Running, Successful, Failed, Error or Inconclusive.
                            message:
                              description: Why it is in that phase.
                              type: string
                            value:
                              description: What was measured.
                              type: string
                            startedAt:
                              description: When it began.
                              type: string
                              format: date-time
                            finishedAt:
                              description: When it ended.
                              type: string
                              format: date-time
                            resumeAt:
                              description: When to look at an unfinished measurement again.
                              type: string
                              format: date-time
                            metadata:
                              description: The provider's notes on it, such as a Job's name.
                              type: object
                              additionalProperties:
                                type: string
                      count:
                        description: How many there are in all.
                        type: integer
                        format: int32
                      successful:
                        description: How many succeeded.
                        type: integer
                        format: int32
                      failed:
                        description: How many failed.
                        type: integer
                        format: int32
                      inconclusive:
                        description: How many were inconclusive.
                        type: integer
                        format: int32
                      error:
                        description: How many ended in an error.
                        type: integer
                        format: int32
                      consecutiveError:
                        description: How many errors have just come in a row.
                        type: integer
                        format: int32
                      consecutiveSuccess:
                        description: How many good measurements have just come in a row.
                        type: integer
                        format: int32
                      dryRun:
                        description: Whether the metric is left out of the run's result.
                        type: boolean
                      metadata:
                        description: The provider's notes on the metric, such as the query as it was sent.
                        type: object
                        additionalProperties:
                          type: string
                runSummary:
                  description: The results of the metrics that count.
                  type: object
                  properties:
                    count:
                      description: How many there are in all.
                      type: integer
                      format: int32
                    successful:
                      description: How many succeeded.
                      type: integer
                      format: int32
                    failed:
                      description: How many failed.
                      type: integer
                      format: int32
                    inconclusive:
                      description: How many were inconclusive.
                      type: integer
                      format: int32
                    error:
                      description: How many ended in an error.
                      type: integer
                      format: int32
                dryRunSummary:
                  description: The results of the dry-run metrics.
                  type: object
                  properties:
                    count:
                      description: How many there are in all.
                      type: integer
                      format: int32
                    successful:
                      description: How many succeeded.
                      type: integer
                      format: int32
                    failed:
                      description: How many failed.
                      type: integer
                      format: int32
                    inconclusive:
                      description: How many were inconclusive.
                      type: integer
                      format: int32
                    error:
                      description: How many ended in an error.
                      type: integer
                      format: int32
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: experiments.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Experiment
    listKind: ExperimentList
    plural: experiments
    singular: experiment
    shortNames:
      - exp
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
          description: Its phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Runs groups of pods side by side for a limited time, so that analyses can compare them.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - templates
              description: The pods to run, for how long, and how to judge them.
              properties:
                templates:
                  type: array
                  description: The groups of pods to run, up to 100.
                  items:
                    type: object
                    required:
                      - name
                      - selector
                      - template
                    properties:
                      name:
                        type: string
                        description: A name that is unique in the experiment.
                      replicas:
                        description: "How many pods to run. Default: 1."
                        type: integer
                        format: int32
                      minReadySeconds:
                        description: "How long a pod must be ready before it counts as available. Default: 0."
                        type: integer
                        format: int32
                      selector:
                        type: object
                        x-kubernetes-map-type: atomic
                        description: Selects these pods. It must match the template's labels.
                        properties:
                          matchLabels:
                            description: Labels that a pod must have, with these values.
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            description: Further tests, all of which a pod must pass.
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: In, NotIn, Exists or DoesNotExist.
                                values:
                                  description: The values for In and NotIn. Leave it out for the other operators.
                                  type: array
                                  items:
                                    type: string
                      template:
                        type: object
                        description: The pods to run.
                        properties:
                          metadata:
                            description: The pods' labels and annotations.
                            type: object
                            properties:
                              labels:
                                description: The pods' labels.
                                type: object
                                additionalProperties:
                                  type: string
                              annotations:
                                description: The pods' annotations.
                                type: object
                                additionalProperties:
                                  type: string
                            x-kubernetes-preserve-unknown-fields: true
                          spec:
                            description: "A pod spec, as in a Deployment: see `kubectl explain pod.spec`."
                            type: object
                            properties:
                              containers:
                                description: As in a pod spec.
                                type: array
                                nullable: true
                                items:
                                  description: As in a pod spec.
                                  type: object
                                  nullable: true
                                  properties:
                                    resources:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        limits:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          additionalProperties:
                                            description: A quantity, such as 500m or 128Mi.
                                            x-kubernetes-preserve-unknown-fields: true
                                            nullable: true
                                            minLength: 1
                                            pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                        requests:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          additionalProperties:
                                            description: A quantity, such as 500m or 128Mi.
                                            x-kubernetes-preserve-unknown-fields: true
                                            nullable: true
                                            minLength: 1
                                            pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                      x-kubernetes-preserve-unknown-fields: true
                                    env:
                                      description: As in a pod spec.
                                      type: array
                                      nullable: true
                                      items:
                                        description: As in a pod spec.
                                        type: object
                                        nullable: true
                                        properties:
                                          valueFrom:
                                            description: As in a pod spec.
                                            type: object
                                            nullable: true
                                            properties:
                                              resourceFieldRef:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                properties:
                                                  divisor:
                                                    description: A quantity, such as 500m or 128Mi.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                    nullable: true
                                                    minLength: 1
                                                    pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                              initContainers:
                                description: As in a pod spec.
                                type: array
                                nullable: true
                                items:
                                  description: As in a pod spec.
                                  type: object
                                  nullable: true
                                  properties:
                                    resources:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        limits:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          additionalProperties:
                                            description: A quantity, such as 500m or 128Mi.
                                            x-kubernetes-preserve-unknown-fields: true
                                            nullable: true
                                            minLength: 1
                                            pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                        requests:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          additionalProperties:
                                            description: A quantity, such as 500m or 128Mi.
                                            x-kubernetes-preserve-unknown-fields: true
                                            nullable: true
                                            minLength: 1
                                            pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                      x-kubernetes-preserve-unknown-fields: true
                                    env:
                                      description: As in a pod spec.
                                      type: array
                                      nullable: true
                                      items:
                                        description: As in a pod spec.
                                        type: object
                                        nullable: true
                                        properties:
                                          valueFrom:
                                            description: As in a pod spec.
                                            type: object
                                            nullable: true
                                            properties:
                                              resourceFieldRef:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                properties:
                                                  divisor:
                                                    description: A quantity, such as 500m or 128Mi.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                    nullable: true
                                                    minLength: 1
                                                    pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                        x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                              resources:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                properties:
                                  limits:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                  requests:
                                    description: As in a pod spec.
                                    type: object
                                    nullable: true
                                    additionalProperties:
                                      description: A quantity, such as 500m or 128Mi.
                                      x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      minLength: 1
                                      pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                x-kubernetes-preserve-unknown-fields: true
                              overhead:
                                description: As in a pod spec.
                                type: object
                                nullable: true
                                additionalProperties:
                                  description: A quantity, such as 500m or 128Mi.
                                  x-kubernetes-preserve-unknown-fields: true
                                  nullable: true
                                  minLength: 1
                                  pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                              volumes:
                                description: As in a pod spec.
                                type: array
                                nullable: true
                                items:
                                  description: As in a pod spec.
                                  type: object
                                  nullable: true
                                  properties:
                                    emptyDir:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        sizeLimit:
                                          description: A quantity, such as 500m or 128Mi.
                                          x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          minLength: 1
                                          pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                      x-kubernetes-preserve-unknown-fields: true
                                    ephemeral:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        volumeClaimTemplate:
                                          description: As in a pod spec.
                                          type: object
                                          nullable: true
                                          properties:
                                            spec:
                                              description: As in a pod spec.
                                              type: object
                                              nullable: true
                                              properties:
                                                resources:
                                                  description: As in a pod spec.
                                                  type: object
                                                  nullable: true
                                                  properties:
                                                    limits:
                                                      description: As in a pod spec.
                                                      type: object
                                                      nullable: true
                                                      additionalProperties:
                                                        description: A quantity, such as 500m or 128Mi.
                                                        x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                        minLength: 1
                                                        pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                    requests:
                                                      description: As in a pod spec.
                                                      type: object
                                                      nullable: true
                                                      additionalProperties:
                                                        description: A quantity, such as 500m or 128Mi.
                                                        x-kubernetes-preserve-unknown-fields: true
                                                        nullable: true
                                                        minLength: 1
                                                        pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                  x-kubernetes-preserve-unknown-fields: true
                                              x-kubernetes-preserve-unknown-fields: true
                                          x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                    downwardAPI:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        items:
                                          description: As in a pod spec.
                                          type: array
                                          nullable: true
                                          items:
                                            description: As in a pod spec.
                                            type: object
                                            nullable: true
                                            properties:
                                              resourceFieldRef:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                properties:
                                                  divisor:
                                                    description: A quantity, such as 500m or 128Mi.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                    nullable: true
                                                    minLength: 1
                                                    pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                    projected:
                                      description: As in a pod spec.
                                      type: object
                                      nullable: true
                                      properties:
                                        sources:
                                          description: As in a pod spec.
                                          type: array
                                          nullable: true
                                          items:
                                            description: As in a pod spec.
                                            type: object
                                            nullable: true
                                            properties:
                                              downwardAPI:
                                                description: As in a pod spec.
                                                type: object
                                                nullable: true
                                                properties:
                                                  items:
                                                    description: As in a pod spec.
                                                    type: array
                                                    nullable: true
                                                    items:
                                                      description: As in a pod spec.
                                                      type: object
                                                      nullable: true
                                                      properties:
                                                        resourceFieldRef:
                                                          description: As in a pod spec.
                                                          type: object
                                                          nullable: true
                                                          properties:
                                                            divisor:
                                                              description: A quantity, such as 500m or 128Mi.
                                                              x-kubernetes-preserve-unknown-fields: true
                                                              nullable: true
                                                              minLength: 1
                                                              pattern: ^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$
                                                          x-kubernetes-preserve-unknown-fields: true
                                                      x-kubernetes-preserve-unknown-fields: true
                                                x-kubernetes-preserve-unknown-fields: true
                                            x-kubernetes-preserve-unknown-fields: true
                                      x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-preserve-unknown-fields: true
                      service:
                        description: Creates a Service for these pods.
                        type: object
                        properties:
                          name:
                            description: "The Service's name. Default: the ReplicaSet's."
                            type: string
                duration:
                  description: "How long to run once the pods are available, such as 30m. Default: until the required analyses end or, with none, until it is terminated."
                  type: string
                analyses:
                  description: The analyses to run once the pods are available, up to 100.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - templateName
                    properties:
                      name:
                        type: string
                        description: A name that is unique in the experiment.
                      templateName:
                        type: string
                        description: The analysis template to run.
                      clusterScope:
                        description: Whether it is a ClusterAnalysisTemplate.
                        type: boolean
                      args:
                        description: The metrics' arguments.
                        type: array
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              description: "The name by which metrics use it: `{{args.NAME}}`."
                            value:
                              description: A literal value. In a template, the default.
                              type: string
                            valueFrom:
                              description: Where to find the value.
                              type: object
                              properties:
                                secretKeyRef:
                                  description: Takes the value from a Secret in the run's namespace.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                      description: The Secret's name.
                                    key:
                                      type: string
                                      description: The key in it.
                                fieldRef:
                                  description: Takes the value from a field of the Rollout.
                                  type: object
                                  required:
                                    - fieldPath
                                  properties:
                                    fieldPath:
                                      type: string
                                      description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                      requiredForCompletion:
                        description: Keeps the experiment running until this analysis ends.
                        type: boolean
                dryRun:
                  description: Metrics that are measured but do not affect the result.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                measurementRetention:
                  description: How many measurements the status keeps for particular metrics.
                  type: array
                  items:
                    type: object
                    required:
                      - metricName
                      - limit
                    properties:
                      metricName:
                        type: string
                        description: A metric's name, or a regular expression for several.
                      limit:
                        type: integer
                        description: How many of its latest measurements to keep.
                        format: int32
                analysisRunMetadata:
                  description: Labels and annotations for the AnalysisRuns.
                  type: object
                  properties:
                    labels:
                      description: Labels to add.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Annotations to add.
                      type: object
                      additionalProperties:
                        type: string
                progressDeadlineSeconds:
                  description: "How long pods may be awaited before the experiment fails. Default: 600."
                  type: integer
                  format: int32
                scaleDownDelaySeconds:
                  description: "How long the pods and Services stay after the experiment ends. Default: 30."
                  type: integer
                  format: int32
                terminate:
                  description: Set it to end the experiment early.
                  type: boolean
            status:
              description: Where the experiment stands.
              type: object
              properties:
                phase:
                  description: Pending, Running, Successful, Failed, Error or Inconclusive.
                  type: string
                message:
                  description: Why it is in that phase.
                  type: string
                availableAt:
                  description: When all the pods became available. The duration counts from here.
                  type: string
                  format: date-time
                templateStatuses:
                  description: The state of each group of pods.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - replicas
                      - updatedReplicas
                      - readyReplicas
                      - availableReplicas
                    properties:
                      name:
                        type: string
                        description: The template's name.
                      status:
                        description: Progressing, Running, Successful, Failed or Error.
                        type: string
                      message:
                        description: Why it has that status.
                        type: string
                      lastTransitionTime:
                        description: When it took that status.
                        type: string
                        format: date-time
                      replicas:
                        type: integer
                        description: How many pods there are.
                        format: int32
                      updatedReplicas:
                        type: integer
                        description: How many have the template as it stands.
                        format: int32
                      readyReplicas:
                        type: integer
                        description: How many are ready.
                        format: int32
                      availableReplicas:
                        type: integer
                        description: How many have been ready for minReadySeconds.
                        format: int32
                      collisionCount:
                        description: How many times the ReplicaSet's name was already taken.
                        type: integer
                        format: int32
                      podTemplateHash:
                        description: The pods' hash label.
                        type: string
                      serviceName:
                        description: The Service that was created for them.
                        type: string
                analysisRuns:
                  description: The state of each analysis.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - analysisRun
                      - phase
                    properties:
                      name:
                        type: string
                        description: The analysis's name in the spec.
                      analysisRun:
                        type: string
                        description: Its AnalysisRun's name.
                      phase:
                        type: string
                        description: That run's phase.
                      message:
                        description: Why it is in that phase.
                        type: string
                conditions:
                  description: Aspects of the experiment's state.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      - lastUpdateTime
                    properties:
                      type:
                        type: string
                        description: The aspect that the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, as one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      lastUpdateTime:
                        type: string
                        format: date-time
                        description: When any part of the condition last changed.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutpolicies.serin.dev
spec:
  group: serin.dev
  names:
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    singular: rolloutpolicy
    shortNames:
      - rop
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
          description: How long ago it was created
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Sets freezes, approvals and a default strategy for Rollouts, whose authors need have no right to edit it. Serin only.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: Which Rollouts it applies to, and what it asks of them.
              properties:
                selector:
                  description: "Selects the Rollouts that it applies to, and the Deployments that get its strategy. Default: all."
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      description: Labels that a pod must have, with these values.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Further tests, all of which a pod must pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: The label to test.
                          operator:
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            description: The values for In and NotIn. Leave it out for the other operators.
                            type: array
                            items:
                              type: string
                namespaceSelector:
                  description: "Selects the namespaces that it applies to. Only a policy in the controller's namespace may have it. Default: its own."
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      description: Labels that a pod must have, with these values.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Further tests, all of which a pod must pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: The label to test.
                          operator:
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            description: The values for In and NotIn. Leave it out for the other operators.
                            type: array
                            items:
                              type: string
                freezes:
                  description: The times at which no update gains pods or traffic.
                  type: array
                  items:
                    type: object
                    required:
                      - reason
                    properties:
                      reason:
                        type: string
                        description: Why, for the people whose updates it holds.
                      from:
                        description: "When it begins. Default: it has begun."
                        type: string
                        format: date-time
                      until:
                        description: "When it ends. Default: never, which is an emergency stop."
                        type: string
                        format: date-time
                      schedule:
                        description: When a repeating freeze begins, in the five fields of cron. It needs duration, and goes in place of from and until.
                        type: string
                      duration:
                        description: How long it lasts from each time in schedule, such as 64h.
                        type: string
                      timeZone:
                        description: "The time zone of schedule, such as Europe/Berlin. Default: UTC."
                        type: string
                approval:
                  description: Who must approve a revision before it is released.
                  type: object
                  required:
                    - groups
                  properties:
                    groups:
                      type: array
                      description: The groups whose members may approve.
                      items:
                        type: string
                    count:
                      description: "How many different members must approve. Default: 1."
                      type: integer
                      format: int32
                    aboveWeight:
                      description: "The percentage of the traffic, or of the pods where there is no router, that an update may have before it is approved. Default: 0."
                      type: integer
                      format: int32
                override:
                  description: Who may let one revision past this policy's freezes and approval.
                  type: object
                  required:
                    - groups
                  properties:
                    groups:
                      type: array
                      description: The groups whose members may override.
                      items:
                        type: string
                strategy:
                  description: Releases each Deployment that has no Rollout and no serin.dev/canary in place, with this strategy.
                  type: object
                  required:
                    - canary
                  properties:
                    canary:
                      type: object
                      description: Moves to the new pods in steps.
                      properties:
                        steps:
                          description: What an update does, in order, with one action in each step. There can be up to 1,000.
                          type: array
                          items:
                            type: object
                            properties:
                              setWeight:
                                description: Sets the canary's part of the traffic or, without trafficRouting, of the pods. It goes from 0 to 100, or to maxTrafficWeight.
                                type: integer
                                format: int32
                              pause:
                                description: Waits for the duration or, without one, until the Rollout is promoted.
                                type: object
                                properties:
                                  duration:
                                    description: Whole seconds, or a duration such as 90s, 1.5h or 1h30m. There is no unit for days. The longest is 2,147,483,647 seconds.
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                              setCanaryScale:
                                description: Sets the canary's number of pods apart from its weight. Without trafficRouting, that lasts only until the next setWeight.
                                type: object
                                properties:
                                  weight:
                                    description: Sizes the canary as if it had this weight.
                                    type: integer
                                    format: int32
                                  replicas:
                                    description: Keeps the canary at this many pods. It takes precedence over weight.
                                    type: integer
                                    format: int32
                                  matchTrafficWeight:
                                    description: Sizes the canary by its traffic weight again, as an empty setCanaryScale does. It takes precedence over replicas and weight.
                                    type: boolean
                                  minReplicas:
                                    description: The fewest pods that the canary or the stable revision runs while it has any, until the next setCanaryScale. It needs weight or matchTrafficWeight beside it. Serin only.
                                    type: integer
                                    format: int32
                              nodeSelector:
                                description: Updates a DaemonSet's pods on the nodes that have these labels. Serin only.
                                type: object
                                additionalProperties:
                                  type: string
                              setHeaderRoute:
                                description: Sends requests with certain headers to the canary. It needs a router that can do so.
                                type: object
                                properties:
                                  name:
                                    description: The route's name, which trafficRouting.managedRoutes must list.
                                    type: string
                                  match:
                                    description: The requests to send to the canary. Without it, the step removes the route.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - headerName
                                        - headerValue
                                      properties:
                                        headerName:
                                          type: string
                                          description: The request header to test.
                                        headerValue:
                                          type: object
                                          description: "What its value must be: one of exact, prefix and regex."
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                              setMirrorRoute:
                                description: Copies requests to the canary and discards its responses. It needs a router that can do so.
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The route's name, which trafficRouting.managedRoutes must list.
                                  match:
                                    description: "The requests to copy: those that pass every test of any one entry. Without it, the route is removed."
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        method:
                                          description: "What the HTTP method must be: one of exact, prefix and regex."
                                          type: object
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                                        path:
                                          description: "What the path must be: one of exact, prefix and regex."
                                          type: object
                                          properties:
                                            exact:
                                              description: Matches this whole value.
                                              type: string
                                            prefix:
                                              description: Matches values that start with this.
                                              type: string
                                            regex:
                                              description: Matches a regular expression, in the router's syntax.
                                              type: string
                                        headers:
                                          description: "What each named header must be: one of exact, prefix and regex."
                                          type: object
                                          additionalProperties:
                                            type: object
                                            properties:
                                              exact:
                                                description: Matches this whole value.
                                                type: string
                                              prefix:
                                                description: Matches values that start with this.
                                                type: string
                                              regex:
                                                description: Matches a regular expression, in the router's syntax.
                                                type: string
                                  percentage:
                                    description: "The percentage of matching requests to copy. Default: 100."
                                    type: integer
                                    format: int32
                              analysis:
                                description: Runs an analysis and waits for it to succeed.
                                type: object
                                properties:
                                  templates:
                                    description: The templates whose metrics are combined in one run.
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        templateName:
                                          description: The template's name.
                                          type: string
                                        clusterScope:
                                          description: Whether it is a ClusterAnalysisTemplate.
                                          type: boolean
                                  args:
                                    description: Values for the templates' arguments.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                          description: The argument's name in the template.
                                        value:
                                          description: A literal value.
                                          type: string
                                        valueFrom:
                                          description: Where to find the value when the run starts.
                                          type: object
                                          properties:
                                            podTemplateHashValue:
                                              description: "Takes a revision's pod hash: Stable or Latest."
                                              type: string
                                            fieldRef:
                                              description: Takes the value from a field of the Rollout.
                                              type: object
                                              required:
                                                - fieldPath
                                              properties:
                                                fieldPath:
                                                  type: string
                                                  description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                                  dryRun:
                                    description: Metrics that are measured but do not affect the result, besides the templates' own.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                  measurementRetention:
                                    description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                        - limit
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                        limit:
                                          type: integer
                                          description: How many of its latest measurements to keep.
                                          format: int32
                                  analysisRunMetadata:
                                    description: Labels and annotations for the AnalysisRuns.
                                    type: object
                                    properties:
                                      labels:
                                        description: Labels to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      annotations:
                                        description: Annotations to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                              experiment:
                                description: Runs an Experiment and waits for it to succeed.
                                type: object
                                required:
                                  - templates
                                properties:
                                  templates:
                                    type: array
                                    description: The groups of pods to run.
                                    items:
                                      type: object
                                      required:
                                        - name
                                        - specRef
                                      properties:
                                        name:
                                          type: string
                                          description: A name that is unique in the experiment.
                                        specRef:
                                          type: string
                                          description: "Whose pod template to run: stable or canary."
                                        replicas:
                                          description: "How many pods to run. With a weight, it is at least the pods that this share of spec.replicas needs. Default: 1."
                                          type: integer
                                          format: int32
                                        metadata:
                                          description: Labels and annotations for these pods.
                                          type: object
                                          properties:
                                            labels:
                                              description: Labels to add.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            annotations:
                                              description: Annotations to add.
                                              type: object
                                              additionalProperties:
                                                type: string
                                        selector:
                                          description: Selects these pods, in place of the Rollout's selector.
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchLabels:
                                              description: Labels that a pod must have, with these values.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            matchExpressions:
                                              description: Further tests, all of which a pod must pass.
                                              type: array
                                              items:
                                                type: object
                                                required:
                                                  - key
                                                  - operator
                                                properties:
                                                  key:
                                                    type: string
                                                    description: The label to test.
                                                  operator:
                                                    type: string
                                                    description: In, NotIn, Exists or DoesNotExist.
                                                  values:
                                                    description: The values for In and NotIn. Leave it out for the other operators.
                                                    type: array
                                                    items:
                                                      type: string
                                        weight:
                                          description: The traffic weight that these pods get, out of the stable's, through a Service of their own. It needs a router other than NGINX, Ambassador or Consul.
                                          type: integer
                                          format: int32
                                        service:
                                          description: Creates a Service for these pods.
                                          type: object
                                          properties:
                                            name:
                                              description: "The Service's name. Default: the ReplicaSet's."
                                              type: string
                                  duration:
                                    description: "How long to run, such as 30m. Default: until the required analyses end."
                                    type: string
                                  analyses:
                                    description: The analyses to run once the pods are available. An argument's value may hold `{{templates.NAME.podTemplateHash}}` or `{{templates.NAME.replicaset.name}}`.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - name
                                        - templateName
                                      properties:
                                        name:
                                          type: string
                                          description: A name that is unique in the experiment.
                                        templateName:
                                          type: string
                                          description: The analysis template to run.
                                        clusterScope:
                                          description: Whether it is a ClusterAnalysisTemplate.
                                          type: boolean
                                        args:
                                          description: Values for the templates' arguments.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                              - name
                                            properties:
                                              name:
                                                type: string
                                                description: The argument's name in the template.
                                              value:
                                                description: A literal value.
                                                type: string
                                              valueFrom:
                                                description: Where to find the value when the run starts.
                                                type: object
                                                properties:
                                                  podTemplateHashValue:
                                                    description: "Takes a revision's pod hash: Stable or Latest."
                                                    type: string
                                                  fieldRef:
                                                    description: Takes the value from a field of the Rollout.
                                                    type: object
                                                    required:
                                                      - fieldPath
                                                    properties:
                                                      fieldPath:
                                                        type: string
                                                        description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                                        requiredForCompletion:
                                          description: Keeps the experiment running until this analysis ends.
                                          type: boolean
                                  dryRun:
                                    description: Metrics that are measured but do not affect the result.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - metricName
                                      properties:
                                        metricName:
                                          type: string
                                          description: A metric's name, or a regular expression for several.
                                  analysisRunMetadata:
                                    description: Labels and annotations for the AnalysisRuns.
                                    type: object
                                    properties:
                                      labels:
                                        description: Labels to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      annotations:
                                        description: Annotations to add.
                                        type: object
                                        additionalProperties:
                                          type: string
                                  scaleDownDelaySeconds:
                                    description: "How long the pods stay after the experiment ends. Default: 30."
                                    type: integer
                                    format: int32
                              plugin:
                                description: Runs a step plugin, which the controller must have, and waits for it to succeed.
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The plugin's name.
                                  config:
                                    description: Passed to the plugin as it is.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                        analysis:
                          description: An analysis that runs beside the steps and aborts if it fails.
                          type: object
                          properties:
                            templates:
                              description: The templates whose metrics are combined in one run.
                              type: array
                              items:
                                type: object
                                properties:
                                  templateName:
                                    description: The template's name.
                                    type: string
                                  clusterScope:
                                    description: Whether it is a ClusterAnalysisTemplate.
                                    type: boolean
                            args:
                              description: Values for the templates' arguments.
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    type: string
                                    description: The argument's name in the template.
                                  value:
                                    description: A literal value.
                                    type: string
                                  valueFrom:
                                    description: Where to find the value when the run starts.
                                    type: object
                                    properties:
                                      podTemplateHashValue:
                                        description: "Takes a revision's pod hash: Stable or Latest."
                                        type: string
                                      fieldRef:
                                        description: Takes the value from a field of the Rollout.
                                        type: object
                                        required:
                                          - fieldPath
                                        properties:
                                          fieldPath:
                                            type: string
                                            description: The field's path, such as `metadata.labels['region']` or `spec.template.spec.containers[0].image`.
                            dryRun:
                              description: Metrics that are measured but do not affect the result, besides the templates' own.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                            measurementRetention:
                              description: How many measurements the status keeps for particular metrics, besides the templates' own rules.
                              type: array
                              items:
                                type: object
                                required:
                                  - metricName
                                  - limit
                                properties:
                                  metricName:
                                    type: string
                                    description: A metric's name, or a regular expression for several.
                                  limit:
                                    type: integer
                                    description: How many of its latest measurements to keep.
                                    format: int32
                            analysisRunMetadata:
                              description: Labels and annotations for the AnalysisRuns.
                              type: object
                              properties:
                                labels:
                                  description: Labels to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  description: Annotations to add.
                                  type: object
                                  additionalProperties:
                                    type: string
                            startingStep:
                              description: "The index of the step at which the run starts, where 0 is the first step. Default: 0."
                              type: integer
                              format: int32
                allowOptOut:
                  description: 'Leaves a Deployment with the label `serin.dev/opt-out: "true"` out of strategy.'
                  type: boolean
