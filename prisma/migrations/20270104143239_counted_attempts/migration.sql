-- AlterTable
ALTER TABLE "key_attempts" ADD COLUMN     "last_at" TIMESTAMPTZ(3),
ADD COLUMN     "times" BIGINT NOT NULL DEFAULT 1;
