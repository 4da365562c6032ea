-- CreateTable
CREATE TABLE "provider_traffic" (
    "provider" TEXT NOT NULL,
    "revision" TEXT NOT NULL,
    "state" JSONB NOT NULL,

    CONSTRAINT "provider_traffic_pkey" PRIMARY KEY ("provider")
);
