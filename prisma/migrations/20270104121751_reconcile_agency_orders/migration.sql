-- AlterTable
ALTER TABLE "further_payments" ADD COLUMN     "made_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP;

-- AlterTable
ALTER TABLE "booking_figures" ADD COLUMN     "at_hotel" BOOLEAN NOT NULL DEFAULT false;

-- CreateIndex
CREATE INDEX "further_payments_order_id_idx" ON "further_payments"("order_id");

-- CreateIndex
CREATE INDEX "further_payments_made_at_idx" ON "further_payments"("made_at");
