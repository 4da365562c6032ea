-- AlterTable
ALTER TABLE "payouts" ADD COLUMN     "revision" INTEGER NOT NULL DEFAULT 0;

-- CreateIndex
CREATE INDEX "payout_rows_returned_idx" ON "payout_rows"("provider") WHERE (kind = 'payout_returned'::text);
