# Every process reports the same gauges from the ledger, so they are combined with max, not sum.
# docs/runbook.md has an entry for each alert.
groups:
  - name: delenda
    rules:
      - alert: DelendaOverdue
        expr: max(delenda_requests_overdue) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} deletions are past their due date"

      - alert: DelendaDueSoon
        expr: max(delenda_requests_due_soon) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} open deletions fall due within three days"

      - alert: DelendaBlocked
        expr: max by (store, code) (delenda_requests_blocked) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} deletions are blocked by {{ $labels.code }}"

      - alert: DelendaNoWorker
        expr: absent(delenda_ledger_up) or max(delenda_sweep_lag_seconds) > 120
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No worker is taking up deletions

      - alert: DelendaNotStarting
        expr: |
          max(delenda_requests_open{state="accepted"}) > 0
          unless sum(rate(delenda_step_seconds_count[10m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Deletions are accepted, but no step runs

      - alert: DelendaLedgerDown
        expr: max(delenda_ledger_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The ledger cannot be read

      - alert: DelendaStoreErrors
        expr: sum by (store) (increase(delenda_store_errors_total[10m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Calls to {{ $labels.store }} keep failing"

      # A counter is born at 1, which increase() does not see.
      - alert: DelendaDataReturned
        expr: |
          count by (store) (
            increase(delenda_data_returned_total[1h]) > 0
            or (delenda_data_returned_total unless delenda_data_returned_total offset 1h)
          )
        labels: { severity: critical }
        annotations:
          summary: "Deleted data came back in {{ $labels.store }}"

      - alert: DelendaWebhookBehind
        expr: max(delenda_webhooks_undelivered) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} completions wait for the webhook"

      - alert: DelendaJournalBehind
        expr: max(delenda_events_unjournaled) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} events are not in the journal"
