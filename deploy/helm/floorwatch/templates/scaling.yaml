{{- $components := keys .Values.services | sortAlpha }}
{{- range .Values.triton.enabled | ternary (append $components "triton") $components }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "floorwatch.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "floorwatch.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- range $name, $service := .Values.services }}
{{- if dig "autoscaling" "enabled" false $service }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "floorwatch.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "floorwatch.name" (list $ $name) }} }
  minReplicas: {{ $service.replicas }}
  maxReplicas: {{ $service.autoscaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: { name: floorwatch_consumer_lag_messages }
        target: { type: AverageValue, averageValue: {{ $service.autoscaling.lagMessages | int | quote }} }
    # Lag is nil whenever there are enough replicas, so by lag alone they would be taken away again.
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $service.autoscaling.cpuPercent }} }
  behavior:
    scaleDown: # Each change moves cameras, which are not watched for a moment.
      stabilizationWindowSeconds: 1800
      policies: [{ type: Pods, value: 1, periodSeconds: 600 }]
{{- end }}
{{- end }}
