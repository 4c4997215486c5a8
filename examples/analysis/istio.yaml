# For Istio, from the sidecars of the Rollout's own pods, so it suits a split by host or by subset. Prometheus must copy
# the pods' label rollouts-pod-template-hash to their series. docs/reference/judge.md says how to use these templates.
# For a Deployment that is released in place, the label is pod-template-hash, and so pod_template_hash in the queries.
#
# A request that never reaches a sidecar is not counted.

# Fails a canary that returns more 5xx responses than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: istio-error-rate
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-hash # valueFrom: {podTemplateHashValue: Stable}
    - name: canary-hash # valueFrom: {podTemplateHashValue: Latest}
    - name: clean-error-rate # passes whatever the stable version does
      value: 0.1%
    - name: interval
      value: 30s
    - name: lag
      value: 30s
  metrics:
    - name: error-rate
      interval: "{{args.interval}}"
      provider:
        compare:
          prometheus:
            address: "{{args.prometheus}}"
          lag: "{{args.lag}}"
          cleanRate: "{{args.clean-error-rate}}"
          canary:
            total: |
              istio_requests_total{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.canary-hash}}"
              }
            bad: |
              istio_requests_total{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.canary-hash}}",
                response_code=~"5.."
              }
          baseline:
            total: |
              istio_requests_total{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.stable-hash}}"
              }
            bad: |
              istio_requests_total{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.stable-hash}}",
                response_code=~"5.."
              }
---
# Fails a canary that has more slow requests than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: istio-latency
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-hash # valueFrom: {podTemplateHashValue: Stable}
    - name: canary-hash # valueFrom: {podTemplateHashValue: Latest}
    - name: slow # milliseconds, and a bucket: by default such as 100, 250, 500, 1000 or 2500
      value: "500"
    - name: clean-slow-rate # passes whatever the stable version does
      value: 1%
    - name: interval
      value: 30s
    - name: lag
      value: 30s
  metrics:
    - name: latency
      interval: "{{args.interval}}"
      provider:
        compare:
          prometheus:
            address: "{{args.prometheus}}"
          lag: "{{args.lag}}"
          cleanRate: "{{args.clean-slow-rate}}"
          canary:
            total: |
              istio_request_duration_milliseconds_count{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.canary-hash}}"
              }
            good: |
              istio_request_duration_milliseconds_bucket{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.canary-hash}}",
                le=~"{{args.slow}}([.]0)?"
              }
          baseline:
            total: |
              istio_request_duration_milliseconds_count{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.stable-hash}}"
              }
            good: |
              istio_request_duration_milliseconds_bucket{
                reporter="destination",
                destination_workload_namespace="{{args.namespace}}",
                rollouts_pod_template_hash="{{args.stable-hash}}",
                le=~"{{args.slow}}([.]0)?"
              }
