global: { scrape_interval: 10s, evaluation_interval: 10s }
rule_files: [rules.yml]
scrape_configs:
  - job_name: floorwatch
    dns_sd_configs: # A name gives all of a service's replicas.
      - names: [ingest, detector, tracker, fusion, alerts, media, console, teacher]
        type: A
        port: 9100
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: service }
