# For `promtool test rules`.
rule_files: [../../deploy/helm/floorwatch/files/rules.yml]
tests:
  - name: a site that is well raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="floorwatch", service="ingest"}', values: 1x20 }
      - { series: 'up{job="floorwatch", service="detector"}', values: 1x20 }
      - { series: 'up{job="floorwatch", service="tracker"}', values: 1x20 }
      - { series: 'up{job="floorwatch", service="fusion"}', values: 1x20 }
      - { series: 'up{job="floorwatch", service="alerts"}', values: 1x20 }
      - { series: 'up{job="floorwatch", service="console"}', values: 1x20 }
      - { series: 'floorwatch_link_up{service="fusion", link="kafka"}', values: 1x20 }
      - { series: 'floorwatch_link_up{service="fusion", link="redis"}', values: 1x20 }
      - { series: 'floorwatch_database_up{service="alerts"}', values: 1x20 }
      - { series: 'floorwatch_inference_up{backend="triton"}', values: 1x20 }
      - { series: 'floorwatch_desk_leads{service="alerts", pod="a"}', values: 1x20 }
      - { series: 'floorwatch_desk_leads{service="alerts", pod="b"}', values: 0x20 }
      # One camera has moved to another replica, and one is off by its schedule.
      - { series: 'floorwatch_camera_up{camera="hall", pod="a"}', values: 0x20 }
      - { series: 'floorwatch_camera_up{camera="hall", pod="b"}', values: 1x20 }
      - { series: 'floorwatch_camera_up{camera="gym"}', values: 0x20 }
      - { series: 'floorwatch_camera_reconnects_total{camera="gym"}', values: 4x20 }
      - { series: 'floorwatch_message_age_seconds_bucket{service="detector", le="0.1"}', values: 0+600x20 }
      - { series: 'floorwatch_message_age_seconds_bucket{service="detector", le="+Inf"}', values: 0+610x20 }
      - { series: 'floorwatch_looks_shed_total{camera="hall", urgency="sweep"}', values: 0+9x20 }
      - { series: 'floorwatch_warning_delay_seconds_bucket{le="5.0"}', values: 0+1x20 }
      - { series: floorwatch_warning_delay_seconds_count, values: 0+1x20 }
      - { series: 'floorwatch_delivery_attempts_total{channel="mqtt", result="sent"}', values: 0+9x20 }
      - { series: 'floorwatch_unsent_messages_total{topic="floorwatch.frames"}', values: 7x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 20m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="floorwatch", service="detector"}', values: 0x20 }
      - { series: 'floorwatch_link_up{service="fusion", link="kafka"}', values: 0x20 }
      - { series: 'floorwatch_link_up{service="fusion", link="redis"}', values: 0x20 }
      - { series: 'floorwatch_database_up{service="alerts"}', values: 0x20 }
      - { series: 'floorwatch_inference_up{backend="triton"}', values: 0x20 }
      - { series: 'floorwatch_desk_leads{service="alerts"}', values: 0x20 }
      - { series: 'floorwatch_camera_up{camera="gym"}', values: 0x20 }
      - { series: 'floorwatch_camera_reconnects_total{camera="gym"}', values: 0+6x20 }
      - { series: 'floorwatch_message_age_seconds_bucket{service="detector", le="2.5"}', values: 0+10x20 }
      - { series: 'floorwatch_message_age_seconds_bucket{service="detector", le="+Inf"}', values: 0+600x20 }
      - { series: 'floorwatch_looks_shed_total{camera="hall", urgency="down"}', values: 0+9x20 }
      - { series: 'floorwatch_dropped_frames_total{camera="gym", service="detector"}', values: 0+9x20 }
      - { series: 'floorwatch_warning_delay_seconds_bucket{le="5.0"}', values: 3x20 }
      - { series: floorwatch_warning_delay_seconds_count, values: 3x15 4x4 }
      - { series: 'floorwatch_delivery_attempts_total{channel="mqtt", result="failed"}', values: 0+2x20 }
      - { series: 'floorwatch_malformed_messages_total{topic="floorwatch.tracks"}', values: _x15 1x5 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="FloorwatchServiceDown"}', value: 1 }
          - { labels: '{alertname="FloorwatchReplicaDown"}', value: 1 }
          - { labels: '{alertname="FloorwatchKafkaUnreachable"}', value: 1 }
          - { labels: '{alertname="FloorwatchRedisUnreachable"}', value: 1 }
          - { labels: '{alertname="FloorwatchDatabaseUnreachable"}', value: 1 }
          - { labels: '{alertname="FloorwatchInferenceUnavailable"}', value: 1 }
          - { labels: '{alertname="FloorwatchNoLeader"}', value: 1 }
          - { labels: '{alertname="FloorwatchCameraDown"}', value: 1 }
          - { labels: '{alertname="FloorwatchFallingBehind"}', value: 1 }
          - { labels: '{alertname="FloorwatchOverloaded"}', value: 2 }
          - { labels: '{alertname="FloorwatchWarningsLate"}', value: 1 }
          - { labels: '{alertname="FloorwatchDeliveryFailing"}', value: 1 }
          - { labels: '{alertname="FloorwatchMessagesLost"}', value: 1 }
