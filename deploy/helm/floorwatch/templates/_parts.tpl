{{/* Most of these take a list: the chart's root, then a component's name. */}}

{{- define "floorwatch.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{- define "floorwatch.release" -}}
app.kubernetes.io/name: floorwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "floorwatch.selector" -}}
{{ include "floorwatch.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "floorwatch.metadata" -}}
name: {{ include "floorwatch.name" . }}
labels:
  {{- include "floorwatch.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{/* What every pod has. Service links would set FLOORWATCH_ variables of their own. */}}
{{- define "floorwatch.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- with (first .).Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "floorwatch.selector" . | nindent 8 }}
{{- end }}

{{- define "floorwatch.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* The image of this component, and how it is confined. */}}
{{- define "floorwatch.container" -}}
{{- $images := (first .).Values.images }}
{{- $name := has (last .) (list "detector" "teacher") | ternary (last .) "service" | get $images }}
{{- $path := list (trimSuffix "/" $images.registry) $name | compact | join "/" -}}
image: "{{ $path }}:{{ $images.tag | default (first .).Chart.AppVersion }}"
imagePullPolicy: {{ $images.pullPolicy }}
{{ include "floorwatch.confined" . }}
{{- end }}

{{- define "floorwatch.volumes" -}}
- { name: tmp, emptyDir: {} }
{{- with .Values.secrets.certificates }}
- { name: certificates, secret: { secretName: {{ . | quote }}, defaultMode: 0440 } }
{{- end }}
{{- end }}

{{- define "floorwatch.mounts" -}}
- { name: tmp, mountPath: /tmp }
{{- if .Values.secrets.certificates }}
- { name: certificates, mountPath: /certificates, readOnly: true }
{{- end }}
{{- end }}
