-- DropTable
DROP TABLE "account_movements";

-- CreateTable
CREATE TABLE "reservations" (
    "order_id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "reservations_pkey" PRIMARY KEY ("order_id")
);

-- CreateTable
CREATE TABLE "credit_limits" (
    "partner_id" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,

    CONSTRAINT "credit_limits_pkey" PRIMARY KEY ("partner_id","currency")
);

-- CreateTable
CREATE TABLE "partner_statements" (
    "number" INTEGER NOT NULL,
    "partner_id" TEXT NOT NULL,
    "partner_name" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "first_day" TEXT NOT NULL,
    "last_day" TEXT NOT NULL,
    "due_day" TEXT NOT NULL,
    "issued_at" TIMESTAMPTZ(3) NOT NULL,
    "note" TEXT NOT NULL,
    "opening" BIGINT NOT NULL,
    "charged" BIGINT NOT NULL,
    "refunded" BIGINT NOT NULL,
    "paid" BIGINT NOT NULL,
    "lines" INTEGER NOT NULL,
    "to_journal" BIGINT NOT NULL,
    "next_journal" BIGINT NOT NULL,

    CONSTRAINT "partner_statements_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "partner_payments" (
    "id" TEXT NOT NULL,
    "partner_id" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "amount" BIGINT NOT NULL,
    "day" TEXT NOT NULL,
    "reference" TEXT NOT NULL,
    "withdrawn_at" TIMESTAMPTZ(3),

    CONSTRAINT "partner_payments_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "reservations_partner_id_idx" ON "reservations"("partner_id");

-- CreateIndex
CREATE INDEX "partner_statements_partner_id_currency_number_idx" ON "partner_statements"("partner_id", "currency", "number");

-- CreateIndex
CREATE INDEX "partner_payments_partner_id_id_idx" ON "partner_payments"("partner_id", "id");

-- CreateIndex
CREATE INDEX "journals_partner_id_id_idx" ON "journals"("partner_id", "id") WHERE ('partner:' || partner_id) = ANY (accounts);

-- CreateIndex
CREATE INDEX "journals_partner_payments_idx" ON "journals"("partner_id", "id") WHERE (partner_id IS NOT NULL AND kind IN ('bank', 'payment'));

-- CreateIndex
CREATE INDEX "monthly_totals_account_idx" ON "monthly_totals"("account");
