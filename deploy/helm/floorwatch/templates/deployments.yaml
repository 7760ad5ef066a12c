{{- range $name, $service := .Values.services }}
{{- $this := list $ $name }}
{{- $seeded := and (eq $name "alerts") $.Values.site }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "floorwatch.metadata" $this | nindent 2 }}
spec:
  {{- if not (dig "autoscaling" "enabled" false $service) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  {{- if and $service.storage (eq (int $service.replicas) 1) }}
  strategy: { type: Recreate } # Its volume may allow one node only.
  {{- else }}
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
  {{- end }}
  selector:
    matchLabels: {{- include "floorwatch.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "floorwatch.selector" $this | nindent 8 }}
      {{- if $seeded }}
      annotations: { checksum/site: {{ sha256sum $.Values.site | quote }} }
      {{- end }}
    spec:
      {{- include "floorwatch.pod" $this | nindent 6 }}
      {{- with pick $service "nodeSelector" "tolerations" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
        - name: {{ $name }}
          {{- include "floorwatch.container" $this | nindent 10 }}
          args: [serve, {{ $name }}]
          env: {{- include "floorwatch.environment" $this | trim | nindent 12 }}
          {{- if and (eq $name "alerts") $.Values.secrets.siteVariables }}
          envFrom: [{ secretRef: { name: {{ $.Values.secrets.siteVariables | quote }} } }]
          {{- end }}
          ports:
            - { name: metrics, containerPort: 9100 }
            {{- if has $name (list "alerts" "media" "console") }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson $service.resources }}
          volumeMounts:
            {{- include "floorwatch.mounts" $ | nindent 12 }}
            {{- if $service.storage }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- if $seeded }}
            - { name: site, mountPath: /site, readOnly: true }
            {{- end }}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- include "floorwatch.volumes" $ | nindent 8 }}
        {{- if $service.storage }}
        - { name: data, persistentVolumeClaim: { claimName: {{ include "floorwatch.name" $this }} } }
        {{- end }}
        {{- if $seeded }}
        - { name: site, secret: { secretName: {{ include "floorwatch.name" (list $ "site") }} } }
        {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
