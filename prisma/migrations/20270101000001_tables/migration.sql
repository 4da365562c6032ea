-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateTable
CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "password_hash" TEXT,
    "reset_unused" BOOLEAN NOT NULL DEFAULT false,
    "browser_mark" TEXT,
    "oidc_issuer" TEXT,
    "oidc_subject" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "signed_in_at" TIMESTAMPTZ(3),
    "disabled_at" TIMESTAMPTZ(3),

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_ins" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_ins_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "partners" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "trusted_max_cost" BOOLEAN NOT NULL DEFAULT false,
    "may_use_account" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "partners_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_keys" (
    "id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "used_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "rate_limits" (
    "key" VARCHAR(255) NOT NULL,
    "points" INTEGER NOT NULL DEFAULT 0,
    "expire" BIGINT,

    CONSTRAINT "rate_limits_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "approvals" (
    "id" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "requester_id" TEXT NOT NULL,
    "instruction" JSON NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "requested_at" TIMESTAMPTZ(3) NOT NULL,
    "approver_id" TEXT,
    "decliner_id" TEXT,
    "closed_at" TIMESTAMPTZ(3),

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "approval_thresholds" (
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "approval_thresholds_pkey" PRIMARY KEY ("currency")
);

-- CreateTable
CREATE TABLE "checkpoints" (
    "number" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "document" TEXT NOT NULL,
    "position" BIGINT NOT NULL,
    "moves" TEXT NOT NULL,
    "earliest_at" TIMESTAMPTZ(3) NOT NULL,
    "latest_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "checkpoints_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "seals" (
    "stream" TEXT NOT NULL,
    "after" INTEGER NOT NULL,
    "last" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "marks" TEXT NOT NULL,
    "checkpoint" INTEGER NOT NULL,

    CONSTRAINT "seals_pkey" PRIMARY KEY ("stream","after")
);

-- CreateTable
CREATE TABLE "open_spans" (
    "stream" TEXT NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER,

    CONSTRAINT "open_spans_pkey" PRIMARY KEY ("stream","since")
);

-- CreateTable
CREATE TABLE "audit_runs" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "started_by" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "status" TEXT NOT NULL,
    "percent" INTEGER NOT NULL DEFAULT 0,
    "input" JSON NOT NULL,
    "result" JSON,

    CONSTRAINT "audit_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "retention_periods" (
    "kind" TEXT NOT NULL,
    "days" INTEGER NOT NULL,

    CONSTRAINT "retention_periods_pkey" PRIMARY KEY ("kind")
);

-- CreateTable
CREATE TABLE "installation" (
    "id" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "mode" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "seeded_at" TIMESTAMPTZ(3),
    "started_at" TIMESTAMPTZ(3),
    "restored_at" TIMESTAMPTZ(3),

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sandbox_home" (
    "installation_id" TEXT NOT NULL,
    "folder" TEXT NOT NULL,

    CONSTRAINT "sandbox_home_pkey" PRIMARY KEY ("installation_id")
);

-- CreateTable
CREATE TABLE "processes" (
    "id" TEXT NOT NULL,
    "worker_pool" TEXT,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "beat_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "processes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "continuity" (
    "lineage" TEXT NOT NULL,

    CONSTRAINT "continuity_pkey" PRIMARY KEY ("lineage")
);

-- CreateTable
CREATE TABLE "cases" (
    "id" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "needs_person" BOOLEAN NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "deadline" TIMESTAMPTZ(3),
    "deadline_kind" TEXT,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),
    "owner_id" TEXT,
    "owned_at" TIMESTAMPTZ(3),
    "waiting_for" TEXT,
    "snoozed_until" TIMESTAMPTZ(3),
    "snoozed_version" INTEGER,

    CONSTRAINT "cases_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "batches" (
    "id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "actor_id" TEXT NOT NULL,
    "reason" TEXT,
    "per_second" INTEGER NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "next_at" TIMESTAMPTZ(3) NOT NULL,
    "stopped_at" TIMESTAMPTZ(3),

    CONSTRAINT "batches_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "batch_items" (
    "batch_id" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "group_name" TEXT,
    "seen_version" INTEGER,
    "actor_id" TEXT,
    "message" TEXT,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,

    CONSTRAINT "batch_items_pkey" PRIMARY KEY ("batch_id","order_id")
);

-- CreateTable
CREATE TABLE "booking_claims" (
    "supplier" TEXT NOT NULL,
    "number" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "version" INTEGER NOT NULL,

    CONSTRAINT "booking_claims_pkey" PRIMARY KEY ("supplier","number","order_id","key")
);

-- CreateTable
CREATE TABLE "supplier_pauses" (
    "supplier" TEXT NOT NULL,
    "actor_id" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "supplier_pauses_pkey" PRIMARY KEY ("supplier")
);

-- CreateTable
CREATE TABLE "alerts" (
    "subject" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "alerts_pkey" PRIMARY KEY ("subject")
);

-- CreateTable
CREATE TABLE "orders" (
    "id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "reference" TEXT NOT NULL,
    "key_id" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "revision" TEXT NOT NULL,
    "owner" TEXT,
    "due_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "changed_at" TIMESTAMPTZ(3) NOT NULL,
    "supplier" TEXT NOT NULL,
    "supplier_reference" TEXT,
    "payment_id" TEXT,
    "client_reference" TEXT,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "held" BOOLEAN NOT NULL,
    "terms" JSON NOT NULL,
    "metadata" JSON NOT NULL,
    "progress" JSON NOT NULL,
    "history_seq" INTEGER NOT NULL,
    "history_hash" TEXT NOT NULL,

    CONSTRAINT "orders_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "order_search" (
    "order_id" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "order_search_pkey" PRIMARY KEY ("order_id")
);

-- CreateTable
CREATE TABLE "tallies" (
    "id" BIGSERIAL NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "state" TEXT NOT NULL,
    "orders" INTEGER NOT NULL,

    CONSTRAINT "tallies_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "idempotency_keys" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "route" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "request" BYTEA,
    "order_id" TEXT,
    "status" INTEGER,
    "response" BYTEA,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "idempotency_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "key_attempts" (
    "id" TEXT NOT NULL,
    "key_id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "verdict" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "request" BYTEA,
    "differences" TEXT[],

    CONSTRAINT "key_attempts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "calls" (
    "order_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "late" BOOLEAN NOT NULL,
    "step" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "sent_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3) NOT NULL,
    "outcome" TEXT NOT NULL,
    "request" BYTEA,
    "answer" BYTEA,
    "salt" TEXT,

    CONSTRAINT "calls_pkey" PRIMARY KEY ("order_id","seq","late")
);

-- CreateTable
CREATE TABLE "history" (
    "stream" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "from_state" TEXT,
    "to_state" TEXT,
    "actor" TEXT NOT NULL,
    "role" TEXT,
    "key_id" TEXT,
    "facts" TEXT NOT NULL,
    "text" TEXT,
    "salt" TEXT,
    "text_digest" TEXT,
    "hash" TEXT NOT NULL,

    CONSTRAINT "history_pkey" PRIMARY KEY ("stream","seq")
);

-- CreateTable
CREATE TABLE "reconciliation_runs" (
    "id" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "file_name" TEXT,
    "started_by" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "status" TEXT NOT NULL,
    "beat_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "rows_read" INTEGER NOT NULL DEFAULT 0,
    "rows_to_read" INTEGER,
    "period_from" TEXT,
    "period_to" TEXT,
    "summary" JSONB,
    "note" TEXT,
    "signed_by" TEXT,
    "signed_at" TIMESTAMPTZ(3),

    CONSTRAINT "reconciliation_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "reconciliation_items" (
    "run_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "outcome" TEXT NOT NULL,
    "finding_id" TEXT,
    "order_id" TEXT,
    "detail" JSONB NOT NULL,

    CONSTRAINT "reconciliation_items_pkey" PRIMARY KEY ("run_id","seq")
);

-- CreateTable
CREATE TABLE "findings" (
    "id" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "order_id" TEXT,
    "cause" TEXT,
    "row_key" TEXT NOT NULL,
    "detail" JSONB NOT NULL,
    "state" TEXT NOT NULL,
    "seen_by" TEXT[],
    "run_id" TEXT NOT NULL,
    "told" BOOLEAN NOT NULL,
    "linked_to" TEXT,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "settled_by" TEXT,
    "settled_at" TIMESTAMPTZ(3),
    "reason" TEXT,

    CONSTRAINT "findings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "statement_settings" (
    "supplier" TEXT NOT NULL,
    "mapping" JSONB NOT NULL,
    "tolerance" TEXT NOT NULL,

    CONSTRAINT "statement_settings_pkey" PRIMARY KEY ("supplier")
);

-- CreateTable
CREATE TABLE "booking_figures" (
    "order_id" TEXT NOT NULL,
    "supplier" TEXT NOT NULL,
    "reference" TEXT NOT NULL,
    "their_id" TEXT,
    "status" TEXT,
    "amount" BIGINT,
    "currency" TEXT,
    "quoted" BIGINT,
    "extra_fees" BIGINT NOT NULL,
    "unquoted" TEXT[],
    "check_in" TEXT,
    "check_out" TEXT,
    "attested" BOOLEAN NOT NULL,
    "settled" BOOLEAN NOT NULL,
    "made_at" TIMESTAMPTZ(3) NOT NULL,
    "changed_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "booking_figures_pkey" PRIMARY KEY ("order_id")
);

-- CreateTable
CREATE TABLE "webhook_endpoints" (
    "id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "events" TEXT[],
    "status" TEXT NOT NULL,
    "secret_version" INTEGER NOT NULL,
    "retiring" JSONB NOT NULL,
    "paused_until" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "webhook_endpoints_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "webhook_deliveries" (
    "id" TEXT NOT NULL,
    "endpoint_id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "data" JSON NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'pending',
    "due_at" TIMESTAMPTZ(3),
    "started" INTEGER NOT NULL DEFAULT 0,
    "attempts" JSONB NOT NULL DEFAULT '[]',

    CONSTRAINT "webhook_deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "stripe_events" (
    "id" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "payment_id" TEXT,
    "reference" TEXT,
    "claim" JSON,
    "order_id" TEXT,
    "outcome" TEXT NOT NULL,
    "copies" INTEGER NOT NULL,
    "received_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "stripe_events_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "account_movements" (
    "id" BIGSERIAL NOT NULL,
    "partner_id" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "reserved" BIGINT NOT NULL,
    "charged" BIGINT NOT NULL,
    "refunded" BIGINT NOT NULL,

    CONSTRAINT "account_movements_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

-- CreateIndex
CREATE UNIQUE INDEX "users_oidc_issuer_oidc_subject_key" ON "users"("oidc_issuer", "oidc_subject");

-- CreateIndex
CREATE INDEX "sign_ins_user_id_idx" ON "sign_ins"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "partners_name_key" ON "partners"("name");

-- CreateIndex
CREATE UNIQUE INDEX "api_keys_digest_key" ON "api_keys"("digest");

-- CreateIndex
CREATE INDEX "api_keys_partner_id_idx" ON "api_keys"("partner_id");

-- CreateIndex
CREATE INDEX "approvals_order_id_idx" ON "approvals"("order_id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "checkpoints_latest_at_number_idx" ON "checkpoints"("latest_at", "number");

-- CreateIndex
CREATE INDEX "seals_checkpoint_idx" ON "seals"("checkpoint");

-- CreateIndex
CREATE INDEX "audit_runs_kind_id_idx" ON "audit_runs"("kind", "id");

-- CreateIndex
CREATE INDEX "cases_order_id_idx" ON "cases"("order_id");

-- CreateIndex
CREATE INDEX "cases_opened_at_idx" ON "cases"("opened_at");

-- CreateIndex
CREATE INDEX "cases_closed_at_idx" ON "cases"("closed_at") WHERE (closed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "cases_snoozed_until_idx" ON "cases"("snoozed_until") WHERE (snoozed_until IS NOT NULL);

-- CreateIndex
CREATE INDEX "batch_items_batch_id_position_idx" ON "batch_items"("batch_id", "position");

-- CreateIndex
CREATE INDEX "batch_items_batch_id_status_position_idx" ON "batch_items"("batch_id", "status", "position");

-- CreateIndex
CREATE UNIQUE INDEX "orders_reference_key" ON "orders"("reference");

-- CreateIndex
CREATE INDEX "orders_state_id_idx" ON "orders"("state", "id");

-- CreateIndex
CREATE INDEX "orders_partner_id_id_idx" ON "orders"("partner_id", "id");

-- CreateIndex
CREATE INDEX "orders_due_at_idx" ON "orders"("due_at") WHERE (due_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "orders_supplier_reference_idx" ON "orders"("supplier_reference" text_pattern_ops) WHERE (supplier_reference IS NOT NULL);

-- CreateIndex
CREATE INDEX "orders_payment_id_idx" ON "orders"("payment_id" text_pattern_ops) WHERE (payment_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "orders_client_reference_idx" ON "orders"("client_reference") WHERE (client_reference IS NOT NULL);

-- CreateIndex
CREATE INDEX "order_search_text_idx" ON "order_search" USING GIN ("text" gin_trgm_ops);

-- CreateIndex
CREATE INDEX "idempotency_keys_order_id_idx" ON "idempotency_keys"("order_id");

-- CreateIndex
CREATE UNIQUE INDEX "idempotency_keys_key_scope_route_key" ON "idempotency_keys"("key", "scope", "route");

-- CreateIndex
CREATE INDEX "key_attempts_key_id_id_idx" ON "key_attempts"("key_id", "id");

-- CreateIndex
CREATE INDEX "history_at_idx" ON "history"("at");

-- CreateIndex
CREATE INDEX "reconciliation_runs_provider_source_id_idx" ON "reconciliation_runs"("provider", "source", "id");

-- CreateIndex
CREATE INDEX "reconciliation_items_run_id_outcome_seq_idx" ON "reconciliation_items"("run_id", "outcome", "seq");

-- CreateIndex
CREATE INDEX "findings_order_id_idx" ON "findings"("order_id") WHERE (order_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "findings_open_idx" ON "findings"("provider", "kind") WHERE (state = 'open' AND kind <> 'made_elsewhere');

-- CreateIndex
CREATE INDEX "findings_provider_row_key_idx" ON "findings"("provider", "row_key") WHERE (linked_to IS NOT NULL);

-- CreateIndex
CREATE INDEX "findings_untold_idx" ON "findings"("id") WHERE (NOT told);

-- CreateIndex
CREATE INDEX "webhook_endpoints_partner_id_idx" ON "webhook_endpoints"("partner_id") WHERE (status <> 'deleted');

-- CreateIndex
CREATE INDEX "webhook_deliveries_order_id_idx" ON "webhook_deliveries"("order_id");

-- CreateIndex
CREATE INDEX "webhook_deliveries_partner_id_id_idx" ON "webhook_deliveries"("partner_id", "id");

-- CreateIndex
CREATE INDEX "webhook_deliveries_partner_id_status_id_idx" ON "webhook_deliveries"("partner_id", "status", "id") WHERE (status <> 'delivered');

-- CreateIndex
CREATE INDEX "webhook_deliveries_endpoint_id_due_at_idx" ON "webhook_deliveries"("endpoint_id", "due_at") WHERE (due_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "stripe_events_order_id_idx" ON "stripe_events"("order_id") WHERE (order_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "stripe_events_received_at_idx" ON "stripe_events"("received_at");

-- AddForeignKey
ALTER TABLE "sign_ins" ADD CONSTRAINT "sign_ins_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_partner_id_fkey" FOREIGN KEY ("partner_id") REFERENCES "partners"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
