# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy installation is quiet
    interval: 1m
    input_series:
      - { series: delenda_ledger_up, values: 1+0x90 }
      - { series: delenda_requests_overdue, values: 0+0x90 }
      - { series: delenda_sweep_lag_seconds, values: 1+0x90 }
      - { series: 'delenda_requests_open{state="accepted"}', values: 5000+0x90 }
      - { series: 'delenda_step_seconds_count{step="fence"}', values: 0+10x90 }
      - { series: 'delenda_store_errors_total{store="app"}', values: 4+0x90 }
      - { series: 'delenda_data_returned_total{store="app"}', values: 1+0x90 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 80m, exp_samples: [] }

  - name: two workers do not double a count
    interval: 1m
    input_series:
      - { series: 'delenda_requests_blocked{pod="a",store="app",code="FOREIGN_KEY"}', values: 3+0x20 }
      - { series: 'delenda_requests_blocked{pod="b",store="app",code="FOREIGN_KEY"}', values: 3+0x20 }
    alert_rule_test:
      - alertname: DelendaBlocked
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, store: app, code: FOREIGN_KEY }
            exp_annotations: { summary: 3 deletions are blocked by FOREIGN_KEY }

  - name: silence and standstill are alarms
    interval: 1m
    input_series:
      - { series: 'delenda_requests_open{state="accepted"}', values: 1+0x20 }
    alert_rule_test:
      - alertname: DelendaNoWorker
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No worker is taking up deletions }
      - alertname: DelendaNotStarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Deletions are accepted, but no step runs" }

  - name: the first return of data is an alarm
    interval: 1m
    input_series:
      - { series: 'delenda_data_returned_total{store="app"}', values: _x70 1+0x10 }
    alert_rule_test:
      - alertname: DelendaDataReturned
        eval_time: 75m
        exp_alerts:
          - exp_labels: { severity: critical, store: app }
            exp_annotations: { summary: Deleted data came back in app }
