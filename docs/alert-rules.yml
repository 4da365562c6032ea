# Suggested Prometheus rules. Every process reports the installation's gauges, so those are folded with max or min.
groups:
  - name: onceover
    rules:
      - alert: OnceoverDown
        expr: up{job="onceover"} == 0 or absent(up{job="onceover"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: OnceoverDatabaseAway
        expr: onceover_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read the database. Run onceover doctor there."

      - alert: OnceoverNoWorker
        expr: min by (job) (onceover_worker_heartbeat_age_seconds) > 15
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No worker has a heartbeat, so no order is resumed and no webhook is sent.

      - alert: OnceoverOrdersOverdue
        expr: max by (job) (onceover_overdue_seconds) > 60
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "An order has waited {{ $value | humanizeDuration }} for a worker."

      - alert: OnceoverProviderFailing
        expr: |
          sum by (job, provider) (increase(onceover_provider_calls_total{outcome=~"unknown|unsent"}[10m])) > 5
          and
          sum by (job, provider) (rate(onceover_provider_calls_total{outcome=~"unknown|unsent"}[10m]))
            / sum by (job, provider) (rate(onceover_provider_calls_total[10m])) > 0.1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "Over a tenth of the calls to {{ $labels.provider }} get no usable answer."

      - alert: OnceoverProviderSlow
        expr: |
          histogram_quantile(0.95,
            sum by (job, provider, le) (rate(onceover_provider_call_duration_seconds_bucket[10m]))) > 20
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "Calls to {{ $labels.provider }} take most of the 25 seconds that a checkout waits."

      - alert: OnceoverRequestsFailing
        expr: sum by (job) (rate(onceover_http_request_duration_seconds_count{status="500"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: Requests keep ending in 500. The log has each request's id and reason.

      - alert: OnceoverUnknownOutcomes
        expr: max by (job) (onceover_unknown_outcomes) >= 5
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} bookings, payments or changes may or may not have happened. Open the queue."

      - alert: OnceoverCaseWaiting
        expr: max by (job) (onceover_oldest_case_age_seconds) > 4 * 3600
        labels: { severity: ticket }
        annotations:
          summary: "A case has been open for {{ $value | humanizeDuration }}."
