-- CreateTable
CREATE TABLE "bank_statements" (
    "id" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "first_day" TEXT NOT NULL,
    "last_day" TEXT NOT NULL,
    "opening" BIGINT,
    "closing" BIGINT,
    "lines" INTEGER NOT NULL,
    "file_name" TEXT NOT NULL,
    "imported_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "bank_statements_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "bank_lines" (
    "id" TEXT NOT NULL,
    "statement_id" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "reference" TEXT NOT NULL,
    "details" TEXT NOT NULL,
    "bank_id" TEXT NOT NULL,
    "reversal" BOOLEAN NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'open',
    "matched_by" TEXT,
    "account" TEXT,
    "expected_id" TEXT,
    "rejected" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "turn" INTEGER NOT NULL DEFAULT 0,
    "reason" TEXT,

    CONSTRAINT "bank_lines_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "supplier_bills" (
    "order_id" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,
    "currency" TEXT NOT NULL,
    "occurrence" INTEGER NOT NULL,
    "supplier" TEXT NOT NULL,
    "run_id" TEXT NOT NULL,
    "month" TEXT NOT NULL,

    CONSTRAINT "supplier_bills_pkey" PRIMARY KEY ("order_id","amount","currency","occurrence","supplier")
);

-- CreateTable
CREATE TABLE "billed_totals" (
    "supplier" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "billed_totals_pkey" PRIMARY KEY ("supplier","month","currency")
);

-- CreateIndex
CREATE INDEX "bank_lines_day_idx" ON "bank_lines"("day");

-- CreateIndex
CREATE INDEX "bank_lines_state_id_idx" ON "bank_lines"("state", "id");

-- CreateIndex
CREATE INDEX "bank_lines_account_idx" ON "bank_lines"("account") WHERE (account IS NOT NULL);
