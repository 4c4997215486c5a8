groups:
  - name: serin
    rules:
      - alert: SerinHasNoLeader
        expr: absent(serin_leader == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No controller is running the Rollouts, so none can progress, scale or abort.
          description: Look at the controller's pods and log, and at who holds the Lease argo-rollouts-controller-lock.
          runbook: docs/stuck/SerinHasNoLeader.md
      - alert: SerinShardNotHeld
        expr: max by (job, shard) (serin_shard_held) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No controller holds shard {{ $labels.shard }}, so its Rollouts cannot progress, scale or abort.
          description: Look at the controllers' logs, and at who holds the Lease whose name has shard-{{ $labels.shard }}.
          runbook: docs/stuck/SerinShardNotHeld.md
      - alert: SerinRequestsFailing
        expr: |
          sum by (job) (rate(controller_clientset_k8s_request_total{status_code=~"0|401|429|5.."}[5m]))
            / sum by (job) (rate(controller_clientset_k8s_request_total[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the controller's requests to the API server fail.
          description: The controller's log has the server's answers.
          runbook: docs/stuck/SerinRequestsFailing.md
      - alert: SerinFallingBehind
        expr: |
          histogram_quantile(0.9, sum by (job, le) (rate(workqueue_queue_duration_seconds_bucket{name="Rollouts"}[5m]))) > 10
            and on (job) serin_leader == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Rollouts wait over ten seconds for the controller.
          description: Raise --qps and --burst, give the controller more CPU, or add shards.
          runbook: docs/stuck/SerinFallingBehind.md
      - alert: SerinNamespaceWaiting
        expr: max by (namespace, resource) (serin_scheduler_longest_wait_seconds{resource!="events"}) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Work in {{ $labels.namespace }} waits over ten seconds for the controller's {{ $labels.resource }}.
          description: serin_scheduler_held{resource="{{ $labels.resource }}"} shows which namespaces hold them. For requests, raise --qps.
          runbook: docs/stuck/SerinNamespaceWaiting.md
      - alert: RolloutAborted
        expr: max by (namespace, name) (rollout_info{phase="Abort"})
        labels: { severity: warning }
        annotations:
          summary: The update of {{ $labels.namespace }}/{{ $labels.name }} was aborted.
          description: Run `serin why {{ $labels.name }} -n {{ $labels.namespace }}`.
          runbook: docs/stuck/RolloutAborted.md
      - alert: RolloutStableCrashing
        expr: max by (namespace, name) (serin_rollout_stable_crashing) == 1
        labels: { severity: critical }
        annotations:
          summary: The stable revision of {{ $labels.namespace }}/{{ $labels.name }} keeps crashing.
          description: "`serin why {{ $labels.name }} -n {{ $labels.namespace }}` shows the way back."
          runbook: docs/stuck/RolloutStableCrashing.md
      - alert: RolloutStuck
        expr: max by (namespace, name) (rollout_info{phase=~"Timeout|Error|InvalidSpec"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} is invalid or past its progress deadline."
          description: Run `serin why {{ $labels.name }} -n {{ $labels.namespace }}`.
          runbook: docs/stuck/RolloutStuck.md
      - alert: RolloutWritesFailing
        expr: sum by (namespace, name) (increase(rollout_reconcile_error[2m])) > 3
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The controller keeps failing to write for {{ $labels.namespace }}/{{ $labels.name }}.
          description: Run `serin why {{ $labels.name }} -n {{ $labels.namespace }}`.
          runbook: docs/stuck/RolloutWritesFailing.md
