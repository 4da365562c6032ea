-- AlterTable
ALTER TABLE "installation" ADD COLUMN     "schedule_ran_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP;

-- AlterTable
ALTER TABLE "processes" ADD COLUMN     "calls" JSON NOT NULL DEFAULT '[]',
ADD COLUMN     "clock_offset_ms" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "presence" INTEGER;
