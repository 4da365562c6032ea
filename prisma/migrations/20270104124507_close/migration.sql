-- AlterTable
ALTER TABLE "closed_months" ADD COLUMN     "asked_by" TEXT,
ADD COLUMN     "balances" JSON NOT NULL DEFAULT '[]',
ADD COLUMN     "unchecked" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- CreateTable
CREATE TABLE "close_requests" (
    "month" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "asked_by" TEXT NOT NULL,
    "asked_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "close_requests_pkey" PRIMARY KEY ("month")
);
