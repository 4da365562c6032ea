# Suggested Prometheus rules. Every process reports the installation's gauges, so those are folded with max or min.
# Each runbook_url is relative to this file. monitoring.md says how to point them at your own copy.
groups:
  - name: onceover
    rules:
      - alert: OnceoverDown
        expr: up{job="onceover"} == 0 or absent(up{job="onceover"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: '{{ or $labels.instance "Onceover" }} does not answer scrapes.'
          runbook_url: runbooks.md#onceoverdown

      - alert: OnceoverDatabaseAway
        expr: onceover_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read the database or write to it. Run onceover doctor there."
          runbook_url: runbooks.md#onceoverdatabaseaway

      - alert: OnceoverNoWorker
        expr: min by (job) (onceover_worker_heartbeat_age_seconds) > 15
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No worker has a heartbeat, so no order is resumed and no webhook is sent.
          runbook_url: runbooks.md#onceovernoworker

      - alert: OnceoverOrdersOverdue
        expr: max by (job) (onceover_overdue_seconds) > 60
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "An order has waited {{ $value | humanizeDuration }} for a worker."
          runbook_url: runbooks.md#onceoverordersoverdue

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
          runbook_url: runbooks.md#onceoverproviderfailing

      - alert: OnceoverProviderSlow
        expr: |
          histogram_quantile(0.95,
            sum by (job, provider, le) (rate(onceover_provider_call_duration_seconds_bucket[10m]))) > 20
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "Calls to {{ $labels.provider }} take most of the 25 seconds that a checkout waits."
          runbook_url: runbooks.md#onceoverproviderslow

      - alert: OnceoverRequestsFailing
        expr: sum by (job) (rate(onceover_http_request_duration_seconds_count{status="500"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: Requests keep ending in 500. The log has each request's id and reason.
          runbook_url: runbooks.md#onceoverrequestsfailing

      - alert: OnceoverUnknownOutcomes
        expr: max by (job) (onceover_unknown_outcomes) >= 5
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} bookings, payments or changes may or may not have happened. Open the queue."
          runbook_url: runbooks.md#onceoverunknownoutcomes

      - alert: OnceoverCaseWaiting
        expr: max by (job) (onceover_oldest_case_age_seconds) > 4 * 3600
        labels: { severity: ticket }
        annotations:
          summary: "A case has been open for {{ $value | humanizeDuration }}."
          runbook_url: runbooks.md#onceovercasewaiting

      - alert: OnceoverRestored
        expr: max by (job) (onceover_open_restores) > 0
        labels: { severity: page }
        annotations:
          summary: The database was restored or failed over, and may have lost orders. Open /restores.
          runbook_url: runbooks.md#onceoverrestored

      - alert: OnceoverAtCapacity
        expr: sum by (job) (rate(onceover_refusals_total{reason=~"capacity_.*"}[2m])) > 0.1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $value | humanize }} requests a second are turned away because processes are full."
          runbook_url: runbooks.md#onceoveratcapacity

      - alert: OnceoverPartnerLimited
        expr: sum by (job, reason) (rate(onceover_refusals_total{reason=~"partner_share|rate_limited"}[5m])) > 1
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "A partner keeps being turned away, as {{ $labels.reason }}."
          runbook_url: runbooks.md#onceoverpartnerlimited

      - alert: OnceoverProviderBusy
        expr: sum by (job) (rate(onceover_refusals_total{reason="provider_busy"}[2m])) > 0.1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Checkouts are turned away because the wait for a provider would be too long.
          runbook_url: runbooks.md#onceoverproviderbusy

      - alert: OnceoverProviderTripped
        expr: max by (job, provider) (onceover_provider_tripped) == 1
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.provider }} is failing, so new checkouts for it are turned away."
          runbook_url: runbooks.md#onceoverprovidertripped

      - alert: OnceoverProviderThrottling
        expr: |
          sum by (job, provider) (increase(onceover_provider_throttled_total[10m])) > 5
          and
          sum by (job, provider) (rate(onceover_provider_throttled_total[10m]))
            / sum by (job, provider) (rate(onceover_provider_calls_total[10m])) > 0.05
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.provider }} throttles over a twentieth of our calls."
          runbook_url: runbooks.md#onceoverproviderthrottling

      - alert: OnceoverProviderQuotaLow
        expr: min by (job, provider) (onceover_provider_quota_left_ratio) <= 0.4
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the daily quota at {{ $labels.provider }} is left."
          runbook_url: runbooks.md#onceoverproviderquotalow

      - alert: OnceoverCallsHanging
        expr: max by (job, provider) (onceover_cards_on_hanging_calls) >= 5
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} cards are held while calls to {{ $labels.provider }} get no answer."
          runbook_url: runbooks.md#onceovercallshanging

      - alert: OnceoverScheduleStopped
        expr: max by (job) (onceover_schedule_age_seconds) > 300
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "Scheduled work, Slack alerts included, last ran {{ $value | humanizeDuration }} ago."
          runbook_url: runbooks.md#onceoverschedulestopped

      - alert: OnceoverClockWrong
        expr: abs(onceover_clock_offset_seconds) > 30
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} takes no work, since its clock is {{ $value | humanizeDuration }} out."
          runbook_url: runbooks.md#onceoverclockwrong

      - alert: OnceoverWebhooksOverdue
        expr: max by (job) (onceover_webhook_overdue_seconds) > 300
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "A webhook has waited {{ $value | humanizeDuration }} for its attempt."
          runbook_url: runbooks.md#onceoverwebhooksoverdue

      - alert: OnceoverWebhookBacklog
        expr: |
          max by (job, partner) (onceover_oldest_webhook_age_seconds) > 3600
          or
          max by (job, partner) (onceover_webhooks_pending) >= 1000
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "Webhooks to {{ $labels.partner }} are piling up, or have not been taken for an hour."
          runbook_url: runbooks.md#onceoverwebhookbacklog

      - alert: OnceoverEventsUnapplied
        expr: max by (job) (onceover_oldest_unapplied_event_age_seconds{outcome="waiting"}) > 300
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "A provider's event has waited {{ $value | humanizeDuration }} to be applied."
          runbook_url: runbooks.md#onceovereventsunapplied

      - alert: OnceoverEventsParked
        expr: max by (job) (onceover_oldest_unapplied_event_age_seconds{outcome="parked"}) > 3600
        labels: { severity: ticket }
        annotations:
          summary: "A provider's event has waited {{ $value | humanizeDuration }} for its order."
          runbook_url: runbooks.md#onceovereventsparked
