-- CreateTable
CREATE TABLE "lineage" (
    "origin" TEXT NOT NULL,
    "server" TEXT NOT NULL,
    "timeline" INTEGER,

    CONSTRAINT "lineage_pkey" PRIMARY KEY ("origin")
);

-- CreateTable
CREATE TABLE "heartbeat_marks" (
    "id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "heartbeat_marks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "restores" (
    "id" TEXT NOT NULL,
    "sign" TEXT NOT NULL,
    "noticed_at" TIMESTAMPTZ(3) NOT NULL,
    "kept_until" TIMESTAMPTZ(3) NOT NULL,
    "lost_until" TIMESTAMPTZ(3),
    "compare_at" TIMESTAMPTZ(3),
    "run_ids" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "dispelled" BOOLEAN NOT NULL DEFAULT false,
    "announced_at" TIMESTAMPTZ(3),
    "closed_at" TIMESTAMPTZ(3),
    "closed_by" TEXT,

    CONSTRAINT "restores_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "provider_events_unapplied_idx" ON "provider_events"("outcome", "received_at") WHERE (outcome IN ('waiting', 'parked'));
