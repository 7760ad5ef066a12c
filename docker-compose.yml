# The cluster on one machine, watching three simulated cameras. See docs/deploy.md.
#
#   docker compose up                                      the console: https://localhost:8443
#   docker compose --profile monitoring up                 Grafana: http://localhost:3000
#   docker compose --profile gpu up --scale detector=0     inference on Triton
name: floorwatch

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-environment: &environment
  FLOORWATCH_KAFKA_URL: kafka://kafka:9092
  FLOORWATCH_PARTITIONS: "4"
  FLOORWATCH_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  FLOORWATCH_URL: ${FLOORWATCH_URL:-https://localhost:8443}

x-service: &service
  <<: *confined
  image: floorwatch/service:0.1.0
  pull_policy: never # One service builds each image.
  entrypoint: [sh, -c, '. /setup/secrets.sh && exec floorwatch "$$@"', floorwatch]
  environment: *environment
  volumes: ["setup:/setup:ro"]
  restart: unless-stopped
  depends_on: &prepared
    prepare: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/readyz')"]
    start_period: 2m

services:
  ingest:
    <<: *service
    command: [serve, ingest]
  detector:
    <<: *service
    image: floorwatch/detector:0.1.0
    build: { context: ., target: detector }
    pull_policy: build
    command: [serve, detector]
  tracker:
    <<: *service
    command: [serve, tracker]
  fusion:
    <<: *service
    command: [serve, fusion]
  alerts:
    <<: *service
    command: [serve, alerts]
    environment:
      <<: *environment
      FLOORWATCH_SITE: ${FLOORWATCH_SITE-/setup/site.yaml}
    depends_on: &stored
      <<: *prepared
      postgres: { condition: service_healthy }
  media:
    <<: *service
    command: [serve, media]
    volumes: ["setup:/setup:ro", "clips:/data"]
    depends_on: *stored
  teacher:
    <<: *service
    image: floorwatch/teacher:0.1.0
    build: { context: ., target: teacher, args: [PIP_EXTRA_INDEX_URL] }
    pull_policy: build
    command: [serve, teacher]
    volumes: ["setup:/setup:ro", "students:/data"]
  console:
    <<: *service
    command: [serve, console]
    environment:
      <<: *environment
      FLOORWATCH_PROXIES: "" # It does the HTTPS itself.
      FLOORWATCH_ALERTS_URL: http://alerts:8080
      FLOORWATCH_TLS_CERT: /setup/console.pem
    ports: ["${FLOORWATCH_LISTEN:-127.0.0.1:8443}:8080"]

  prepare:
    <<: *confined
    image: floorwatch/service:0.1.0
    build: { context: ., target: service }
    pull_policy: build
    entrypoint: [python, /prepare.py, /setup]
    volumes: ["setup:/setup", "./deploy/compose/prepare.py:/prepare.py:ro"]
  cameras:
    <<: *confined
    image: bluenviron/mediamtx:1.17.1-ffmpeg
    user: "10001:10001"
    working_dir: /setup
    command: [/mediamtx.yml]
    volumes: ["setup:/setup:ro", "./deploy/compose/mediamtx.yml:/mediamtx.yml:ro"]
    restart: unless-stopped
    depends_on: *prepared

  # These three have no published port.
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: "30000" # Unmasked frames must go on time.
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped
  redis:
    image: redis:7.4-alpine
    command: [redis-server, /setup/redis.conf]
    volumes: ["setup:/setup:ro"]
    restart: unless-stopped
    depends_on: *prepared
  postgres:
    image: postgres:17-alpine
    environment: { POSTGRES_USER: floorwatch, POSTGRES_PASSWORD_FILE: /setup/postgres-password }
    volumes: ["setup:/setup:ro", "postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, floorwatch], interval: 2s, retries: 60 }
    restart: unless-stopped
    depends_on: *prepared

  export-triton:
    <<: *confined
    profiles: [gpu]
    image: floorwatch/detector:0.1.0
    pull_policy: never
    command: [models, export-triton, /repository, --backend, "${TRITON_BACKEND:-onnxruntime}"]
    volumes: ["repository:/repository"]
  triton:
    <<: *confined
    profiles: [gpu]
    image: ${TRITON_IMAGE:-nvidia/tritonserver:25.06-py3}
    user: "10001:10001"
    command: [tritonserver, --model-repository=/repository]
    environment: { HOME: /tmp }
    volumes: ["repository:/repository:ro"]
    deploy:
      resources: { reservations: { devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }] } }
    restart: unless-stopped
    depends_on:
      export-triton: { condition: service_completed_successfully }
  detector-gpu:
    <<: *service
    profiles: [gpu]
    image: floorwatch/detector:0.1.0
    command: [serve, detector]
    environment:
      <<: *environment
      FLOORWATCH_INFERENCE_URL: grpc://triton:8001
    networks: { default: { aliases: [detector] } } # Where Prometheus looks.

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/floorwatch/files/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true" # To view. There is no admin, so no default password.
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/floorwatch.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./deploy/compose/grafana.yml:/etc/grafana/provisioning/datasources/floorwatch.yml:ro
      - ./deploy/helm/floorwatch/files/dashboard.json:/dashboards/floorwatch.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  setup:
  clips:
  students:
  kafka:
  postgres:
  repository:
  prometheus:
