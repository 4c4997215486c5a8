# For HTTPRoutes that Traefik serves. Set the address of Prometheus below, and apply this file once for the cluster.
# docs/reference/judge.md says how to use these templates.
#
# Traefik has had two names for a backend, and each selector takes both, so that an upgrade needs no change here:
#   up to 3.7.5  NAMESPACE-SERVICE-http-PORT@kubernetesgateway
#   from 3.7.6   httproute-NAMESPACE-ROUTE-gw-...-HASH-svc-NAMESPACE-SERVICE-INDEX@kubernetesgateway
#
# Names match whole, so web never counts web-2. But Traefik joins them with a hyphen, so shop/eu-web and shop-eu/web look
# alike. From 3.7.6, pass the argument `route` to tell them apart. Before that, rename one.
# Up to 3.7.5 Traefik writes -- in a name as -, so pass such a name that way.
# If either Service matches no series, the run is Inconclusive after `deadline`, and the Rollout pauses.
# Traefik counts a request only once it has picked a pod, so errors for want of any pod are not counted.
#
# For another implementation, replace the four selectors in each template, and set `slow` to one of its buckets. No other
# has been tested.

# Runs both of the templates below.
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata:
  name: gateway-api
spec:
  templates:
    - { templateName: gateway-api-error-rate, clusterScope: true }
    - { templateName: gateway-api-latency, clusterScope: true }
---
# Fails a canary that returns more 5xx responses than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata:
  name: gateway-api-error-rate
spec:
  args:
    - name: prometheus # yours, and the same in both templates
      value: http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-service
    - name: canary-service
    - name: route # NAMESPACE-NAME, to count one HTTPRoute alone; from Traefik 3.7.6
      value: .+
    - name: service-label # exported_service if Prometheus renames it, as it does for a ServiceMonitor
      value: service
    - name: clean-error-rate # passes whatever the stable version does
      value: 0.1%
    - name: interval
      value: 30s
    - name: lag
      value: 30s
    - name: deadline
      value: 1h
  metrics:
    - name: error-rate
      interval: "{{args.interval}}"
      provider:
        compare:
          prometheus:
            address: "{{args.prometheus}}"
          lag: "{{args.lag}}"
          deadline: "{{args.deadline}}"
          cleanRate: "{{args.clean-error-rate}}"
          canary:
            total: |
              traefik_service_requests_total{
                {{args.service-label}}=~"({{args.namespace}}-{{args.canary-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.canary-service}})-[0-9]+@kubernetesgateway"
              }
            bad: |
              traefik_service_requests_total{
                {{args.service-label}}=~"({{args.namespace}}-{{args.canary-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.canary-service}})-[0-9]+@kubernetesgateway",
                code=~"5.."
              }
          baseline:
            total: |
              traefik_service_requests_total{
                {{args.service-label}}=~"({{args.namespace}}-{{args.stable-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.stable-service}})-[0-9]+@kubernetesgateway"
              }
            bad: |
              traefik_service_requests_total{
                {{args.service-label}}=~"({{args.namespace}}-{{args.stable-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.stable-service}})-[0-9]+@kubernetesgateway",
                code=~"5.."
              }
---
# Fails a canary that has more slow requests than the stable version.
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata:
  name: gateway-api-latency
spec:
  args:
    - name: prometheus # yours, and the same in both templates
      value: http://prometheus.monitoring:9090
    - name: namespace
    - name: stable-service
    - name: canary-service
    - name: route # NAMESPACE-NAME, to count one HTTPRoute alone; from Traefik 3.7.6
      value: .+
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
    - name: deadline
      value: 1h
  metrics:
    - name: latency
      interval: "{{args.interval}}"
      provider:
        compare:
          prometheus:
            address: "{{args.prometheus}}"
          lag: "{{args.lag}}"
          deadline: "{{args.deadline}}"
          cleanRate: "{{args.clean-slow-rate}}"
          canary:
            total: |
              traefik_service_request_duration_seconds_count{
                {{args.service-label}}=~"({{args.namespace}}-{{args.canary-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.canary-service}})-[0-9]+@kubernetesgateway"
              }
            good: |
              traefik_service_request_duration_seconds_bucket{
                {{args.service-label}}=~"({{args.namespace}}-{{args.canary-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.canary-service}})-[0-9]+@kubernetesgateway",
                le=~"{{args.slow}}([.]0)?"
              }
          baseline:
            total: |
              traefik_service_request_duration_seconds_count{
                {{args.service-label}}=~"({{args.namespace}}-{{args.stable-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.stable-service}})-[0-9]+@kubernetesgateway"
              }
            good: |
              traefik_service_request_duration_seconds_bucket{
                {{args.service-label}}=~"({{args.namespace}}-{{args.stable-service}}-http|httproute-{{args.route}}-gw-.+-[0-9a-f]{20}-svc-{{args.namespace}}-{{args.stable-service}})-[0-9]+@kubernetesgateway",
                le=~"{{args.slow}}([.]0)?"
              }
