{{- if .Values.triton.enabled }}
{{- $this := list . "triton" }}
{{- $triton := .Values.triton }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "floorwatch.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $triton.replicas }}
  # There may be no spare GPU for one more.
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 1, maxSurge: 0 } }
  selector:
    matchLabels: {{- include "floorwatch.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "floorwatch.selector" $this | nindent 8 }}
    spec:
      {{- include "floorwatch.pod" $this | nindent 6 }}
      {{- with $triton.runtimeClassName }}
      runtimeClassName: {{ . | quote }}
      {{- end }}
      {{- toYaml (pick $triton "nodeSelector" "tolerations") | nindent 6 }}
      initContainers:
        - name: export
          {{- include "floorwatch.container" (list . "detector") | nindent 10 }}
          args: [models, export-triton, /repository, --backend, {{ $triton.backend }}]
          resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }
          volumeMounts: &mounts
            - { name: repository, mountPath: /repository }
            - { name: tmp, mountPath: /tmp }
      containers:
        - name: triton
          image: {{ $triton.image | quote }}
          {{- include "floorwatch.confined" . | nindent 10 }}
          args: [tritonserver, --model-repository=/repository]
          env: [{ name: HOME, value: /tmp }]
          ports:
            - { name: http, containerPort: 8000 }
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          startupProbe: # TensorRT takes minutes to build its engines.
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: { path: /v2/health/live, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /v2/health/ready, port: http }
            timeoutSeconds: 5
          resources: {{ toJson $triton.resources }}
          volumeMounts: *mounts
      volumes:
        - { name: repository, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: {{- include "floorwatch.metadata" $this | nindent 2 }}
spec:
  clusterIP: None # Each detector connects to every replica, and calls them in turn.
  selector: {{- include "floorwatch.selector" $this | nindent 4 }}
  ports: [{ name: grpc, port: 8001, targetPort: grpc }]
{{- end }}
