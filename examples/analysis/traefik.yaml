# For a weighted TraefikService, whose backends Traefik labels NAMESPACE-SERVICE-PORT@kubernetescrd.
# docs/reference/judge.md says how to use these templates.

# Fails a canary that returns more 5xx responses than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: traefik-error-rate
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-service
    - name: canary-service
    - name: port # as the TraefikService writes it
    - name: service-label # exported_service if Prometheus renames it, as it does for a ServiceMonitor
      value: service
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
              traefik_service_requests_total{
                {{args.service-label}}="{{args.namespace}}-{{args.canary-service}}-{{args.port}}@kubernetescrd"
              }
            bad: |
              traefik_service_requests_total{
                {{args.service-label}}="{{args.namespace}}-{{args.canary-service}}-{{args.port}}@kubernetescrd",
                code=~"5.."
              }
          baseline:
            total: |
              traefik_service_requests_total{
                {{args.service-label}}="{{args.namespace}}-{{args.stable-service}}-{{args.port}}@kubernetescrd"
              }
            bad: |
              traefik_service_requests_total{
                {{args.service-label}}="{{args.namespace}}-{{args.stable-service}}-{{args.port}}@kubernetescrd",
                code=~"5.."
              }
---
# Fails a canary that has more slow requests than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: traefik-latency
spec:
  args:
    - name: prometheus # such as http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-service
    - name: canary-service
    - name: port # as the TraefikService writes it
    - name: service-label # exported_service if Prometheus renames it, as it does for a ServiceMonitor
      value: service
    - name: slow # seconds, and a bucket: by default 0.1, 0.3, 1.2 or 5
      value: "0.3"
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
              traefik_service_request_duration_seconds_count{
                {{args.service-label}}="{{args.namespace}}-{{args.canary-service}}-{{args.port}}@kubernetescrd"
              }
            good: |
              traefik_service_request_duration_seconds_bucket{
                {{args.service-label}}="{{args.namespace}}-{{args.canary-service}}-{{args.port}}@kubernetescrd",
                le=~"{{args.slow}}([.]0)?"
              }
          baseline:
            total: |
              traefik_service_request_duration_seconds_count{
                {{args.service-label}}="{{args.namespace}}-{{args.stable-service}}-{{args.port}}@kubernetescrd"
              }
            good: |
              traefik_service_request_duration_seconds_bucket{
                {{args.service-label}}="{{args.namespace}}-{{args.stable-service}}-{{args.port}}@kubernetescrd",
                le=~"{{args.slow}}([.]0)?"
              }
