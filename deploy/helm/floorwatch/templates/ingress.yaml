{{- range list "alerts" "console" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "floorwatch.metadata" (list $ .) | nindent 2 }}
spec:
  selector: {{- include "floorwatch.selector" (list $ .) | nindent 4 }}
  ports: [{ name: http, port: 8080, targetPort: http }]
{{- end }}
{{- if .Values.ingress.enabled }}
---
# The console passes the API on to alerts, and live view to the media replica that has the camera.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "floorwatch.metadata" (list . "console") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  tls:
    - hosts: [{{ .Values.host | quote }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ . | quote }}
      {{- end }}
  rules:
    - host: {{ .Values.host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "floorwatch.name" (list . "console") }}, port: { name: http } }
{{- end }}
