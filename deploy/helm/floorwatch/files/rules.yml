# Targets need the labels job="floorwatch" and service (ingest, detector and so on).
groups:
  - name: floorwatch
    rules:
      - alert: FloorwatchServiceDown
        expr: |
          absent(up{job="floorwatch", service="ingest"} == 1)
          or absent(up{job="floorwatch", service="detector"} == 1)
          or absent(up{job="floorwatch", service="tracker"} == 1)
          or absent(up{job="floorwatch", service="fusion"} == 1)
          or absent(up{job="floorwatch", service="alerts"} == 1)
          or absent(up{job="floorwatch", service="console"} == 1)
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: A service has no replica, so falls do not reach the consoles.
      - alert: FloorwatchReplicaDown
        expr: up{job="floorwatch"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica of {{ $labels.service }} does not answer.
      - alert: FloorwatchKafkaUnreachable
        expr: min by (service) (floorwatch_link_up{link="kafka"}) == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.service }} cannot reach Kafka, so its cameras are not watched."
      - alert: FloorwatchRedisUnreachable
        expr: min by (service) (floorwatch_link_up{link="redis"}) == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} cannot reach Redis, so a replacement would start afresh."
      - alert: FloorwatchDatabaseUnreachable
        expr: min(floorwatch_database_up{service="alerts"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: PostgreSQL is away. Alarms go out, but are not being stored.
      - alert: FloorwatchInferenceUnavailable
        expr: min by (backend) (floorwatch_inference_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.backend }} is away, and detectors are using their processors."
      - alert: FloorwatchNoLeader
        expr: sum(floorwatch_desk_leads{service="alerts"}) != 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} replicas of alerts lead, where one must."
      - alert: FloorwatchCameraDown
        expr: | # One that is off by its schedule is not being tried.
          max by (camera) (floorwatch_camera_up) == 0
          and sum by (camera) (increase(floorwatch_camera_reconnects_total[3m])) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Camera {{ $labels.camera }} sends no video.
      - alert: FloorwatchFallingBehind
        expr: |
          histogram_quantile(0.9, sum by (service, le) (
            rate(floorwatch_message_age_seconds_bucket{service=~"detector|tracker|fusion|alerts"}[2m])
          )) > 2
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} reads its messages over 2 s after capture."
      - alert: FloorwatchOverloaded
        expr: |
          sum by (camera) (rate(floorwatch_looks_shed_total{urgency=~"down|new_motion"}[2m])) > 0
          or sum by (camera) (rate(floorwatch_dropped_frames_total{service="detector"}[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Camera {{ $labels.camera }} loses frames or looks that matter. Add detectors.
      - alert: FloorwatchWarningsLate
        expr: |
          sum(increase(floorwatch_warning_delay_seconds_count[15m]))
          - sum(increase(floorwatch_warning_delay_seconds_bucket{le=~"5(.0)?"}[15m])) > 0.5
        labels: { severity: warning }
        annotations:
          summary: An alarm came over 5 s after the frame that decided it.
      - alert: FloorwatchDeliveryFailing
        expr: sum by (channel) (increase(floorwatch_delivery_attempts_total{result="failed"}[10m])) > 3
        labels: { severity: warning }
        annotations:
          summary: Messages by {{ $labels.channel }} keep failing.
      - alert: FloorwatchMessagesLost
        expr: | # These counters appear at 1, which increase() would not see.
          count by (topic) (
            floorwatch_malformed_messages_total
            unless floorwatch_malformed_messages_total == floorwatch_malformed_messages_total offset 10m
          )
          or count by (topic) (
            floorwatch_unsent_messages_total
            unless floorwatch_unsent_messages_total == floorwatch_unsent_messages_total offset 10m
          )
        labels: { severity: warning }
        annotations:
          summary: Messages on {{ $labels.topic }} could not be read, or were never sent.
