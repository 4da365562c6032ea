-- CreateTable
CREATE TABLE "journals" (
    "id" BIGSERIAL NOT NULL,
    "source" TEXT,
    "kind" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "happened_at" TIMESTAMPTZ(3),
    "currency" TEXT NOT NULL,
    "accounts" TEXT[],
    "amounts" BIGINT[],
    "order_id" TEXT,
    "supplier" TEXT,
    "partner_id" TEXT,
    "reference" TEXT,
    "rate" TEXT,

    CONSTRAINT "journals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "closed_months" (
    "month" TEXT NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "closed_by" TEXT NOT NULL,

    CONSTRAINT "closed_months_pkey" PRIMARY KEY ("month")
);

-- CreateTable
CREATE TABLE "daily_totals" (
    "day" DATE NOT NULL,
    "account" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "daily_totals_pkey" PRIMARY KEY ("account","day","currency")
);

-- CreateTable
CREATE TABLE "monthly_totals" (
    "month" DATE NOT NULL,
    "account" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "supplier" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "monthly_totals_pkey" PRIMARY KEY ("month","account","currency","kind","supplier","partner_id")
);

-- CreateTable
CREATE TABLE "ledger_progress" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "folded_to" BIGINT NOT NULL DEFAULT 0,
    "posted_after" TEXT DEFAULT '',

    CONSTRAINT "ledger_progress_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "account_mappings" (
    "account" TEXT NOT NULL,
    "code" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "account_mappings_pkey" PRIMARY KEY ("account")
);

-- CreateIndex
CREATE INDEX "journals_at_id_idx" ON "journals"("at", "id");

-- CreateIndex
CREATE INDEX "journals_order_id_idx" ON "journals"("order_id") WHERE (order_id IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "journals_source_key" ON "journals"("source") WHERE (source IS NOT NULL);
