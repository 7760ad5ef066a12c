{{- define "floorwatch.monitoring" -}}
{{- $metadata := include "floorwatch.metadata" (list (first .) "monitoring") | fromYaml }}
{{- $_ := merge $metadata.labels (first .).Values.monitoring.labels (last .) }}
{{- toJson $metadata }}
{{- end }}

{{- if .Values.monitoring.operator }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ include "floorwatch.monitoring" (list . dict) }}
spec:
  selector:
    matchLabels: {{- include "floorwatch.release" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: 10s
      relabelings:
        - { targetLabel: job, replacement: floorwatch }
        - { targetLabel: service, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ include "floorwatch.monitoring" (list . dict) }}
spec: {{- .Files.Get "files/rules.yml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ include "floorwatch.monitoring" (list . (dict "grafana_dashboard" "1")) }}
data:
  floorwatch.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
