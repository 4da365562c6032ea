import { pino } from "pino";
import { generateClient } from "../../lib/cli/bootstrap/build.js";
import { bundleQuickProgram } from "./compiled";
import { createRunFolder, fastestFolder } from "./folders";

export default async function setUp(): Promise<() => Promise<void>> {
  await bundleQuickProgram();
  return startCluster({ durable: false });
}

/**
 * One PostgreSQL for the run, with a migrated template that each test's database is copied from. A benchmark's is
 * `durable`: on disk and with the settings that users get.
 */
export async function startCluster({ durable }: { durable: boolean }): Promise<() => Promise<void>> {
  await generateClient();
  // These import the client that was just generated.
  const { joinCluster } = await import("../../lib/cli/cluster/cluster");
  const { createTemplate, trimForTests } = await import("./database");

  process.env.TEST_RUN_FOLDER = createRunFolder();
  const cluster = await joinCluster(
    durable ? process.env.TEST_RUN_FOLDER : createRunFolder(fastestFolder()),
    pino({ level: "error" }),
  );
  process.env.TEST_CLUSTER_URL = cluster.url;
  try {
    if (!durable) await trimForTests();
    await createTemplate();
  } catch (error) {
    await cluster.leave();
    throw error;
  }
  return cluster.leave;
}
