-- CreateTable
CREATE TABLE "further_payments" (
    "reference" TEXT NOT NULL,
    "order_id" TEXT NOT NULL,
    "payment_id" TEXT NOT NULL,

    CONSTRAINT "further_payments_pkey" PRIMARY KEY ("reference")
);

-- CreateIndex
CREATE INDEX "further_payments_payment_id_idx" ON "further_payments"("payment_id" text_pattern_ops);
