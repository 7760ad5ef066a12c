images:
  registry: "" # Put before each name: where you pushed the images.
  service: floorwatch/service
  detector: floorwatch/detector
  teacher: floorwatch/teacher
  tag: "" # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
  pullSecrets: [] # Names of Secrets.

# Each is a key of a Secret that you make. The chart holds no secret.
secrets:
  kafkaUrl: { name: floorwatch, key: kafka-url }
  redisUrl: { name: floorwatch, key: redis-url }
  databaseUrl: { name: floorwatch, key: database-url }
  key: { name: floorwatch, key: key } # Seals stored passwords. 16 characters or more; keep it.
  token: { name: floorwatch, key: token } # The owner's bearer token for the API.
  inferenceUrl: { name: "", key: inference-url } # A Triton of your own, in place of `triton`.
  certificates: "" # A Secret of CA and client files, mounted at /certificates for the URLs to name.
  siteVariables: "" # A Secret whose keys are the ${VARIABLES} of the site file.

site: "" # A site file's text: --set-file site=site.yaml. If empty, set the site up in the console.

kafka: # For topics that do not exist yet.
  partitions: 12 # No service can use more replicas than this.
  replication: -1 # -1 is the broker's default.

# The networks of the pods, the ingress controller's among them. Their X-Forwarded headers are believed.
proxies: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]

host: "" # Required. People open https://HOST.
ingress:
  enabled: true # If false, send HOST to the Service RELEASE-console yourself, with WebSocket.
  className: ""
  tlsSecret: "" # If empty, the controller's own certificate.
  annotations: # Alarms and live view are WebSockets that stay open, and floor plans are up to 10 MB.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 11m
    haproxy.org/timeout-tunnel: 1h

# Each service also takes: env (names and values), kafkaUrl (a key of a Secret, for an account of its
# own), nodeSelector, tolerations, volumes and volumeMounts.
# There are no CPU limits: a throttled service is late with a warning.
services:
  ingest:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
  detector:
    replicas: 2
    resources: { requests: { cpu: "2", memory: 1Gi }, limits: { memory: 4Gi } }
    # Needs floorwatch_consumer_lag_messages in the custom metrics API, as prometheus-adapter gives it.
    autoscaling: { enabled: false, maxReplicas: 12, lagMessages: 100, cpuPercent: 70 }
  tracker:
    replicas: 2
    resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
    autoscaling: { enabled: false, maxReplicas: 12, lagMessages: 50, cpuPercent: 70 }
  fusion:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
    autoscaling: { enabled: false, maxReplicas: 6, lagMessages: 50, cpuPercent: 70 }
  alerts:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 384Mi }, limits: { memory: 1Gi } }
  media:
    replicas: 1 # More need ReadWriteMany.
    resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { memory: 4Gi } }
    storage: { size: 50Gi, className: "", accessMode: ReadWriteOnce }
  console:
    replicas: 2
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
  teacher:
    replicas: 1 # 0 or 1.
    resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 4Gi } }
    storage: { size: 10Gi, className: "", accessMode: ReadWriteOnce }

triton:
  enabled: false
  image: nvidia/tritonserver:25.06-py3 # In NVIDIA's NGC catalogue: put its registry or your mirror first.
  backend: onnxruntime # Or tensorrt, for half precision.
  replicas: 2
  resources: { requests: { cpu: "2", memory: 4Gi }, limits: { memory: 16Gi, nvidia.com/gpu: 1 } }
  runtimeClassName: ""
  nodeSelector: {}
  tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]

networkPolicy:
  enabled: true
  consoleFrom: [] # Peers that may open the console, such as the ingress controller. Anyone if empty.
  metricsFrom:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  # Egress rules. Once `servers` is given, pods reach only DNS, each other and what is listed here.
  egress:
    servers: [] # Kafka, Redis, PostgreSQL and a Triton of your own.
    cameras: [] # From ingest.
    recipients: [] # From alerts: mail, webhooks, MQTT and the heartbeat.
    storage: [] # From media: S3.

monitoring:
  operator: false # A PodMonitor and a PrometheusRule, for the Prometheus operator.
  dashboard: false # A ConfigMap, for Grafana's sidecar.
  labels: {} # What your Prometheus selects them by.
