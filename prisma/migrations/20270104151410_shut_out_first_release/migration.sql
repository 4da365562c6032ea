-- Edited by hand, since Prisma would drop the column to rename it.
-- A 0.1.0 process that was cut off shows nowhere, and can come back. Each of its commits names this column, so it
-- can no longer save an intent, and makes no call without one.
ALTER TABLE "orders" RENAME COLUMN "history_hash" TO "head_hash";
