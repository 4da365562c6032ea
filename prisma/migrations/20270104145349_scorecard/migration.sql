-- CreateTable
CREATE TABLE "scorecard_tallies" (
    "hours" INTEGER NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "provider" TEXT NOT NULL,
    "figure" TEXT NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "scorecard_tallies_pkey" PRIMARY KEY ("hours","start","provider","figure")
);

-- CreateTable
CREATE TABLE "scorecard_orders" (
    "order_id" TEXT NOT NULL,
    "points" JSON NOT NULL,

    CONSTRAINT "scorecard_orders_pkey" PRIMARY KEY ("order_id")
);

-- CreateTable
CREATE TABLE "scorecard_progress" (
    "id" INTEGER NOT NULL,
    "position" BIGINT NOT NULL,

    CONSTRAINT "scorecard_progress_pkey" PRIMARY KEY ("id")
);
