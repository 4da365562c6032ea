-- DropTable
DROP TABLE "supplier_bills";

-- DropTable
DROP TABLE "billed_totals";

-- CreateTable
CREATE TABLE "statement_bills" (
    "run_id" TEXT NOT NULL,
    "bucket" TEXT NOT NULL,
    "currency" TEXT NOT NULL,
    "supplier" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "total" BIGINT NOT NULL,
    "order_ids" TEXT[],
    "amounts" BIGINT[],
    "occurrences" INTEGER[],

    CONSTRAINT "statement_bills_pkey" PRIMARY KEY ("run_id","bucket","currency")
);

-- CreateIndex
CREATE INDEX "statement_bills_supplier_bucket_idx" ON "statement_bills"("supplier", "bucket");
