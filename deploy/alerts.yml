# Give each installation a job of its own, with a name that starts with "tidelta".
# docs/run/on-call.md says what to do about each alert.
groups:
  - name: tidelta
    rules:
      # When a pod is gone, service discovery drops its `up` series too. So this rule fires for a job that had
      # targets in the last day and has no target that answers, and also if there is no such job at all.
      - alert: TideltaDown
        expr: |
          (group by (job) (last_over_time(up{job=~"tidelta.*"}[1d])) unless on (job) up == 1)
          or absent_over_time(up{job=~"tidelta.*"}[1d])
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No tidelta instance answers."
      - alert: TideltaRoleMissing
        expr: |
          max by (job, role) (tidelta_instances{role!="api"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No instance has the role {{ $labels.role }}."
      - alert: TideltaServerDown
        expr: |
          min by (job, server) (tidelta_server_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "An instance cannot use its {{ $labels.server }}."
      - alert: TideltaChangesStuck
        expr: |
          max by (job, place) (tidelta_oldest_waiting_seconds{place!="bulk"}) > 300
          unless on (job) max by (job) (tidelta_paused) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A change has waited over five minutes ({{ $labels.place }})."
      - alert: TideltaFeedBehind
        expr: |
          max by (job) (tidelta_oldest_waiting_seconds{place="bulk"}) > 3600
          unless on (job) max by (job) (tidelta_paused) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The bulk lane is over an hour behind."
      - alert: TideltaLiveLaneSlow
        expr: |
          histogram_quantile(0.95, sum by (job, le) (rate(tidelta_latency_seconds_bucket{lane="live"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of live changes take more than five seconds."
      - alert: TideltaKeepsRetrying
        expr: |
          sum by (job, server) (rate(tidelta_retries_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Work keeps failing (server at fault: {{ $labels.server }})."
      - alert: TideltaDeadLetters
        expr: |
          max by (job) (tidelta_dead_letters) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records are set aside and not indexed."
      - alert: TideltaSweepBehind
        expr: |
          max by (job) (tidelta_sweep_behind_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Changes that write no delta row may be over an hour late."
      - alert: TideltaDrift
        expr: |
          max by (job) (increase(tidelta_drift_healed_total[1h])) > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Healing repaired over 100 documents in an hour."
      - alert: TideltaRebuildFailed
        expr: |
          max by (job) (tidelta_rebuild_failed) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The latest rebuild failed."
      - alert: TideltaBrakeHolds
        expr: |
          max by (job) (tidelta_brake_held) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The brake holds a load that would harm much of a store."
      - alert: TideltaStoreHarmed
        expr: |
          max by (job) (tidelta_brake_harmed_ratio) >= 0.1 unless max by (job) (tidelta_brake_held) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of a store has left search or lost its price in the last 12 hours."
      - alert: TideltaLeftPaused
        expr: |
          max by (job) (tidelta_paused) == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Indexing has been paused for two hours."
      - alert: TideltaMirrorStopped
        expr: |
          max by (job) (tidelta_mirror_stopped) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The mirror has stopped at records that it cannot trust."
      - alert: TideltaConnectorSilent
        expr: |
          max by (job) (tidelta_mirror_silence_seconds) > 150
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The mirror's connector has gone silent."
      - alert: TideltaMirrorBehind
        expr: |
          max by (job) (tidelta_mirror_delay_seconds) > 300
          unless on (job) max by (job) (tidelta_mirror_silence_seconds) > 150
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The mirror is over five minutes behind its source."
      - alert: TideltaMirrorIncomplete
        expr: |
          max by (job) (tidelta_mirror_incomplete) == 1
          unless on (job) max by (job) (changes(tidelta_mirror_snapshot_rows[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The mirror needs a snapshot, and none is advancing."
      # 403 counts too: it is what every shopper gets if the store's default contract cannot be evaluated.
      - alert: TideltaQueryFailing
        expr: |
          sum by (job) (rate(tidelta_query_seconds_count{status=~"403|503"}[5m]))
          / sum by (job) (rate(tidelta_query_seconds_count[5m])) > 0.05
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of the Query API's calls fail or are forbidden."
      - alert: TideltaQuerySlow
        expr: |
          histogram_quantile(0.95, sum by (job, le) (rate(tidelta_query_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the Query API's calls take more than a second."
