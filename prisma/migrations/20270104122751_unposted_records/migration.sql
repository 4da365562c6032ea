-- AlterTable
ALTER TABLE "account_mappings" ADD COLUMN     "tax_rate" TEXT NOT NULL;

-- CreateTable
CREATE TABLE "unposted_records" (
    "id" BIGSERIAL NOT NULL,
    "record_id" TEXT NOT NULL,

    CONSTRAINT "unposted_records_pkey" PRIMARY KEY ("id")
);
