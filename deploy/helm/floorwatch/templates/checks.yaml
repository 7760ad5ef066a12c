{{- $_ := required "set host to the name that people will open, such as falls.example.org" .Values.host }}
{{- range $name, $service := .Values.services }}
{{- $most := dig "autoscaling" "enabled" false $service | ternary (dig "autoscaling" "maxReplicas" 0 $service) $service.replicas | int }}
{{- if lt $most (int $service.replicas) }}
{{- fail (printf "services.%s.autoscaling.maxReplicas is below its replicas" $name) }}
{{- end }}
{{- if and (ne $name "console") (gt $most (int $.Values.kafka.partitions)) }}
{{- fail (printf "services.%s has more replicas than kafka.partitions, so some would be idle" $name) }}
{{- end }}
{{- if and $service.storage (gt $most 1) (ne (dig "storage" "accessMode" "" $service) "ReadWriteMany") }}
{{- fail (printf "several replicas of %s need services.%s.storage.accessMode=ReadWriteMany" $name $name) }}
{{- end }}
{{- end }}
