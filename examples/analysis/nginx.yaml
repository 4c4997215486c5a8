# For ingress-nginx, which counts both sides under the stable Ingress and names the canary's backend in the label `canary`.
# docs/reference/judge.md says how to use these templates.

# Fails a canary that returns more 5xx responses than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: nginx-error-rate
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-ingress
    - name: namespace-label # exported_namespace if Prometheus renames it, as it does for a ServiceMonitor
      value: namespace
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
              nginx_ingress_controller_requests{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary!~"|-"
              }
            bad: |
              nginx_ingress_controller_requests{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary!~"|-",
                status=~"5.."
              }
          baseline:
            total: |
              nginx_ingress_controller_requests{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary=~"|-"
              }
            bad: |
              nginx_ingress_controller_requests{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary=~"|-",
                status=~"5.."
              }
---
# Fails a canary that has more slow requests than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: nginx-latency
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-ingress
    - name: namespace-label # exported_namespace if Prometheus renames it, as it does for a ServiceMonitor
      value: namespace
    - name: slow # seconds, and a bucket: by default such as 0.1, 0.25, 0.5, 1 or 2.5
      value: "0.5"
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
              nginx_ingress_controller_request_duration_seconds_count{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary!~"|-"
              }
            good: |
              nginx_ingress_controller_request_duration_seconds_bucket{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary!~"|-",
                le=~"{{args.slow}}([.]0)?"
              }
          baseline:
            total: |
              nginx_ingress_controller_request_duration_seconds_count{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary=~"|-"
              }
            good: |
              nginx_ingress_controller_request_duration_seconds_bucket{
                {{args.namespace-label}}="{{args.namespace}}",
                ingress="{{args.stable-ingress}}",
                canary=~"|-",
                le=~"{{args.slow}}([.]0)?"
              }
