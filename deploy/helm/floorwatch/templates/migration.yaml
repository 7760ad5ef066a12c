{{- $this := list . "migrate" }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "floorwatch.metadata" $this | nindent 2 }}
  annotations: # If it fails, the release that is running is left as it is.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{- include "floorwatch.selector" $this | nindent 8 }}
    spec:
      {{- include "floorwatch.pod" $this | nindent 6 }}
      {{- with pick .Values.services.alerts "nodeSelector" "tolerations" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "floorwatch.container" $this | nindent 10 }}
          args: [database, migrate]
          env:
            - name: FLOORWATCH_DATABASE_URL
              valueFrom: { secretKeyRef: {{ toJson .Values.secrets.databaseUrl }} }
          resources: {{ toJson .Values.services.alerts.resources }}
          volumeMounts: {{- include "floorwatch.mounts" . | nindent 12 }}
      volumes: {{- include "floorwatch.volumes" . | nindent 8 }}
