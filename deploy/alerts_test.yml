rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy installation in the middle of a feed raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '0x30'}
      - {series: 'up{job="tidelta",instance="b"}', values: '1x30'}
      - {series: 'tidelta_instances{job="tidelta",role="api"}', values: '0x30'}
      - {series: 'tidelta_instances{job="tidelta",role="poller"}', values: '1x30'}
      - {series: 'tidelta_server_up{job="tidelta",server="kafka"}', values: '1x30'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="live"}', values: '2x30'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="bulk"}', values: '900x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="1"}', values: '0+99x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="30"}', values: '0+100x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="+Inf"}', values: '0+100x30'}
      - {series: 'tidelta_retries_total{job="tidelta",server="engine"}', values: '0+1x30'}
      - {series: 'tidelta_dead_letters{job="tidelta"}', values: '0x30'}
      - {series: 'tidelta_drift_healed_total{job="tidelta"}', values: '500+1x30'}
      - {series: 'tidelta_rebuild_failed{job="tidelta"}', values: '0x30'}
      - {series: 'tidelta_brake_held{job="tidelta"}', values: '0x30'}
      - {series: 'tidelta_brake_harmed_ratio{job="tidelta"}', values: '0.09x30'}
      - {series: 'tidelta_paused{job="tidelta"}', values: '0x30'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '0x30'}
      - {series: 'up{job="tidelta",instance="b"}', values: '0x30'}
      - {series: 'tidelta_instances{job="tidelta",role="api"}', values: '0x30'}
      - {series: 'tidelta_instances{job="tidelta",role="poller"}', values: '0x30'}
      - {series: 'tidelta_server_up{job="tidelta",server="kafka"}', values: '0x30'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="live"}', values: '400x30'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="bulk"}', values: '4000x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="1"}', values: '0+50x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="30"}', values: '0+100x30'}
      - {series: 'tidelta_latency_seconds_bucket{job="tidelta",lane="live",le="+Inf"}', values: '0+100x30'}
      - {series: 'tidelta_retries_total{job="tidelta",server="engine"}', values: '0+30x30'}
      - {series: 'tidelta_dead_letters{job="tidelta"}', values: '1x30'}
      - {series: 'tidelta_drift_healed_total{job="tidelta"}', values: '0+20x30'}
      - {series: 'tidelta_rebuild_failed{job="tidelta"}', values: '1x30'}
      - {series: 'tidelta_brake_held{job="tidelta"}', values: '1x30'}
      - {series: 'tidelta_brake_harmed_ratio{job="tidelta"}', values: '0.7x30'}
      - {series: 'tidelta_brake_harmed_ratio{job="unheld"}', values: '0.1x30'}
      - {series: 'tidelta_paused{job="tidelta"}', values: '0x30'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TideltaDown"}', value: 1}
          - {labels: '{alertname="TideltaRoleMissing"}', value: 1}
          - {labels: '{alertname="TideltaServerDown"}', value: 1}
          - {labels: '{alertname="TideltaChangesStuck"}', value: 1}
          - {labels: '{alertname="TideltaFeedBehind"}', value: 1}
          - {labels: '{alertname="TideltaLiveLaneSlow"}', value: 1}
          - {labels: '{alertname="TideltaKeepsRetrying"}', value: 1}
          - {labels: '{alertname="TideltaDeadLetters"}', value: 1}
          - {labels: '{alertname="TideltaDrift"}', value: 1}
          - {labels: '{alertname="TideltaRebuildFailed"}', value: 1}
          - {labels: '{alertname="TideltaBrakeHolds"}', value: 1}
          - {labels: '{alertname="TideltaStoreHarmed"}', value: 1}
  - name: the Query API's failures and slow calls raise alerts, and wrong parameters none
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '1x30'}
      - {series: 'tidelta_query_seconds_count{job="down",status="200"}', values: '0+90x30'}
      - {series: 'tidelta_query_seconds_count{job="down",status="503"}', values: '0+10x30'}
      - {series: 'tidelta_query_seconds_count{job="refusing",status="403"}', values: '0+10x30'}
      - {series: 'tidelta_query_seconds_bucket{job="slow",le="1"}', values: '0+90x30'}
      - {series: 'tidelta_query_seconds_bucket{job="slow",le="10"}', values: '0+100x30'}
      - {series: 'tidelta_query_seconds_bucket{job="slow",le="+Inf"}', values: '0+100x30'}
      - {series: 'tidelta_query_seconds_count{job="well",status="200"}', values: '0+50x30'}
      - {series: 'tidelta_query_seconds_count{job="well",status="400"}', values: '0+49x30'}
      - {series: 'tidelta_query_seconds_count{job="well",status="503"}', values: '0+1x30'}
      - {series: 'tidelta_query_seconds_bucket{job="well",le="1"}', values: '0+99x30'}
      - {series: 'tidelta_query_seconds_bucket{job="well",le="10"}', values: '0+100x30'}
      - {series: 'tidelta_query_seconds_bucket{job="well",le="+Inf"}', values: '0+100x30'}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TideltaQueryFailing",job="down"}', value: 1}
          - {labels: '{alertname="TideltaQueryFailing",job="refusing"}', value: 1}
          - {labels: '{alertname="TideltaQuerySlow",job="slow"}', value: 1}
  - name: a long pause is not mistaken for stuck changes
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '1x130'}
      - {series: 'tidelta_paused{job="tidelta"}', values: '1x130'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="deltas"}', values: '0+60x130'}
      - {series: 'tidelta_oldest_waiting_seconds{job="tidelta",place="bulk"}', values: '0+60x130'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples:
          - {labels: '{alertname="TideltaLeftPaused"}', value: 1}
  - name: a sweep that is an hour behind raises an alert, and one that works off a feed does not
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '1x80'}
      - {series: 'tidelta_sweep_behind_seconds{job="tidelta"}', values: '0+60x80'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="TideltaSweepBehind"}', value: 1}
  - name: an installation whose targets vanish is down, and one whose pod is replaced is not
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta-live",instance="a"}', values: '1x5 stale'}
      - {series: 'up{job="tidelta-auth",instance="b"}', values: '1x5 stale'}
      - {series: 'up{job="tidelta-auth",instance="c"}', values: '_x7 1x30'}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TideltaDown",job="tidelta-live"}', value: 1}
  - name: with no target at all, tidelta is down
    interval: 1m
    input_series:
      - {series: 'up{job="other",instance="a"}', values: '1x30'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TideltaDown"}', value: 1}
  - name: each fault of a mirror raises its alert, and a long snapshot none
    interval: 1m
    input_series:
      - {series: 'up{job="tidelta",instance="a"}', values: '1x30'}
      - {series: 'tidelta_mirror_stopped{job="stopped"}', values: '1x30'}
      - {series: 'tidelta_mirror_silence_seconds{job="silent"}', values: '0+60x30'}
      - {series: 'tidelta_mirror_delay_seconds{job="silent"}', values: '0+60x30'}
      - {series: 'tidelta_mirror_silence_seconds{job="behind"}', values: '1x30'}
      - {series: 'tidelta_mirror_delay_seconds{job="behind"}', values: '400x30'}
      - {series: 'tidelta_mirror_incomplete{job="stalled"}', values: '1x30'}
      - {series: 'tidelta_mirror_snapshot_rows{job="stalled"}', values: '5000x30'}
      - {series: 'tidelta_mirror_incomplete{job="copying"}', values: '1x30'}
      - {series: 'tidelta_mirror_snapshot_rows{job="copying"}', values: '0+5000x30'}
      - {series: 'tidelta_mirror_stopped{job="idle"}', values: '0x30'}
      - {series: 'tidelta_mirror_silence_seconds{job="idle"}', values: '90x30'}
      - {series: 'tidelta_mirror_delay_seconds{job="idle"}', values: '35x30'}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TideltaMirrorStopped",job="stopped"}', value: 1}
          - {labels: '{alertname="TideltaConnectorSilent",job="silent"}', value: 1}
          - {labels: '{alertname="TideltaMirrorBehind",job="behind"}', value: 1}
          - {labels: '{alertname="TideltaMirrorIncomplete",job="stalled"}', value: 1}
