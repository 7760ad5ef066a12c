{{/* A service gets only the secrets that it uses. Takes the chart's root and the service's name. */}}
{{- define "floorwatch.environment" -}}
{{- $root := first . }}
{{- $name := last . }}
{{- $values := $root.Values }}
{{- $service := get $values.services $name }}
{{- $secret := dict "KAFKA_URL" ($service.kafkaUrl | default $values.secrets.kafkaUrl) }}
{{- $plain := dict "PARTITIONS" $values.kafka.partitions "REPLICATION" $values.kafka.replication }}

{{- if has $name (list "tracker" "fusion") }}
  {{- $_ := set $secret "REDIS_URL" $values.secrets.redisUrl }}
{{- end }}
{{- if has $name (list "alerts" "ingest") }}
  {{- $_ := set $secret "KEY" $values.secrets.key }}
{{- end }}
{{- if has $name (list "alerts" "media") }}
  {{- $_ := set $secret "DATABASE_URL" $values.secrets.databaseUrl }}
  {{- $_ := set $secret "TOKEN" $values.secrets.token }}
{{- end }}
{{- if has $name (list "alerts" "media" "console") }}
  {{- $_ := set $plain "PROXIES" (join "," $values.proxies) }}
  {{- $_ := set $plain "URL" (print "https://" $values.host) }}
{{- end }}
{{- if has $name (list "detector" "teacher") }}
  {{- if $values.secrets.inferenceUrl.name }}
    {{- $_ := set $secret "INFERENCE_URL" $values.secrets.inferenceUrl }}
  {{- else if $values.triton.enabled }}
    {{- $_ := set $plain "INFERENCE_URL" (printf "grpc://%s-triton:8001" $root.Release.Name) }}
  {{- end }}
{{- end }}
{{- if and (eq $name "alerts") $values.site }}
  {{- $_ := set $plain "SITE" "/site/site.yaml" }}
{{- else if eq $name "console" }}
  {{- $_ := set $plain "ALERTS_URL" (printf "http://%s-alerts:8080" $root.Release.Name) }}
{{- end }}

{{- range $variable, $key := $secret }}
- name: FLOORWATCH_{{ $variable }}
  valueFrom: { secretKeyRef: {{ toJson $key }} }
{{- end }}
{{- range $variable, $value := $plain }}
{{- if not (hasKey ($service.env | default dict) (print "FLOORWATCH_" $variable)) }}
- { name: FLOORWATCH_{{ $variable }}, value: {{ $value | quote }} }
{{- end }}
{{- end }}
{{- range $variable, $value := $service.env }}
- { name: {{ $variable | quote }}, value: {{ $value | quote }} }
{{- end }}
{{- end }}
