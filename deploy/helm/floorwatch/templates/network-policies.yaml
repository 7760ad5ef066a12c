{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $callers := dict "alerts" (list "console") "media" (list "console") "triton" (list "detector" "teacher") }}
{{- $outside := dict "ingest" $policy.egress.cameras "alerts" $policy.egress.recipients "media" $policy.egress.storage }}
{{- range $name := concat (keys .Values.services | sortAlpha) (list "triton" "migrate") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "floorwatch.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "floorwatch.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress.servers }}, Egress{{ end }}]
  ingress:
    {{- with $policy.metricsFrom }}
    - { ports: [{ port: metrics }], from: {{ toJson . }} }
    {{- end }}
    {{- if eq $name "console" }}
    - { ports: [{ port: http }], from: {{ toJson $policy.consoleFrom }} }
    {{- end }}
    {{- range get $callers $name | default list }}
    - ports: [{ port: {{ eq $name "triton" | ternary "grpc" "http" }} }]
      from:
        - podSelector:
            matchLabels: {{- include "floorwatch.selector" (list $ .) | nindent 14 }}
    {{- end }}
  {{- if $policy.egress.servers }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - podSelector:
            matchLabels: {{- include "floorwatch.release" $ | nindent 14 }}
    {{- range concat $policy.egress.servers (get $outside $name | default list) }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
