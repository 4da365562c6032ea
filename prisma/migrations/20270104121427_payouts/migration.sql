-- CreateTable
CREATE TABLE "payouts" (
    "provider" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "made_at" TIMESTAMPTZ(3) NOT NULL,
    "arrival_date" TEXT NOT NULL,
    "bank_reference" TEXT,
    "descriptor" TEXT,
    "status" TEXT NOT NULL,
    "was_paid" BOOLEAN NOT NULL DEFAULT false,
    "sequence" INTEGER,
    "stated" BOOLEAN NOT NULL DEFAULT true,
    "itemised" TEXT NOT NULL DEFAULT 'waiting',
    "rows" INTEGER NOT NULL DEFAULT 0,
    "net" BIGINT NOT NULL DEFAULT 0,
    "fees" BIGINT NOT NULL DEFAULT 0,
    "kinds" JSONB NOT NULL DEFAULT '{}',
    "read_at" TIMESTAMPTZ(3),

    CONSTRAINT "payouts_pkey" PRIMARY KEY ("id","provider")
);

-- CreateTable
CREATE TABLE "payout_rows" (
    "provider" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "payout_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "gross" BIGINT NOT NULL,
    "fee" BIGINT NOT NULL,
    "original" BIGINT,
    "original_currency" TEXT,
    "rate" TEXT,
    "payment_id" TEXT,
    "item_id" TEXT,
    "reference" TEXT,
    "tie" TEXT NOT NULL,
    "order_id" TEXT,

    CONSTRAINT "payout_rows_pkey" PRIMARY KEY ("payout_id","id","provider")
);

-- CreateTable
CREATE TABLE "payout_findings" (
    "id" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "payout_id" TEXT,
    "row_id" TEXT,
    "order_id" TEXT,
    "payment_id" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "reason" TEXT,
    "decided_by" TEXT,
    "decided_at" TIMESTAMPTZ(3),
    "postings" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "payout_findings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "payout_readings" (
    "id" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "file_name" TEXT,
    "since" TIMESTAMPTZ(3),
    "payouts" INTEGER NOT NULL,
    "notes" TEXT[],

    CONSTRAINT "payout_readings_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "payouts_arrival_date_id_idx" ON "payouts"("arrival_date", "id");

-- CreateIndex
CREATE INDEX "payout_rows_payment_id_idx" ON "payout_rows"("payment_id") WHERE (payment_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "payout_findings_status_at_idx" ON "payout_findings"("status", "at");

-- CreateIndex
CREATE INDEX "payout_findings_payout_id_idx" ON "payout_findings"("payout_id");

-- CreateIndex
CREATE INDEX "payout_readings_provider_id_idx" ON "payout_readings"("provider", "id");
