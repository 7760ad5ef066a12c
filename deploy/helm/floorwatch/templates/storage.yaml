{{- range $name, $service := .Values.services }}
{{- with $service.storage }}
{{- if $service.replicas }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "floorwatch.metadata" (list $ $name) | nindent 2 }}
  annotations: { helm.sh/resource-policy: keep } # Uninstalling erases no clip and no student.
spec:
  accessModes: [{{ .accessMode }}]
  resources: { requests: { storage: {{ .size }} } }
  {{- with .className }}
  storageClassName: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.site }}
---
apiVersion: v1
kind: Secret # Cameras' addresses often hold passwords.
metadata: {{- include "floorwatch.metadata" (list $ "site") | nindent 2 }}
data:
  site.yaml: {{ b64enc . }}
{{- end }}
