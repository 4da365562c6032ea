-- AlterTable
ALTER TABLE "watched_orders" ADD COLUMN     "erased" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "watched_bills" (
    "run_id" TEXT NOT NULL,
    "booking_ids" TEXT[],

    CONSTRAINT "watched_bills_pkey" PRIMARY KEY ("run_id")
);

-- CreateIndex
CREATE INDEX "watched_orders_erased_idx" ON "watched_orders"("key") WHERE (erased);

-- AddForeignKey
ALTER TABLE "watched_bills" ADD CONSTRAINT "watched_bills_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "reconciliation_runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;
