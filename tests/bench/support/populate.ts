import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pino } from "pino";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { joinCluster } from "../../../lib/cli/cluster/cluster";
import { stopPostmaster } from "../../../lib/cli/cluster/postmaster";
import { type Installation, openInstallation } from "../../../lib/engine/store/installation";
import { foldTallies } from "../../../lib/engine/store/tallies";
import { signerFor } from "../../../lib/features/audit/checkpoint";
import { sealHistory } from "../../../lib/features/audit/sealing";
import { markOldOrders } from "../../../lib/features/casework/duplicates";
import type { EngineContext } from "../../../lib/features/context";
import { catchUp } from "../../../lib/features/finance/ledger/catch-up";
import { forgetTotals } from "../../../lib/features/finance/ledger/fold";
import { countScores } from "../../../lib/features/overview/counting";
import { closeDatabase, type Database, openDatabase, openSession } from "../../../lib/platform/database/database";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { exclusively } from "../../../lib/platform/lock.js";
import { keptSecret } from "../../../lib/platform/private-file";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { type DemoAccess, openDemoAccess } from "../../../lib/server/sandbox/demo-access";
import { findSandboxHome } from "../../../lib/server/sandbox/hosting";
import { startOnceover } from "../../support/onceover";
import { recountTallies } from "../../support/tallies";
import { addCasework } from "./populate-casework";
import { copyOrders } from "./populate-load";

/** A sandbox installation with a year of orders. It is the cached one itself, so what a benchmark writes stays. */
export interface Populated {
  url: string;
  db: Database;
  installation: Installation;
  secret: string;
  /** A sign-in for each role, and the API key of the partner with about half of the orders. */
  access: DemoAccess;
  /** Points `startOnceover` and `runOnceover` at it. */
  command: { cwd: string; env: Record<string, string> };
  close(): Promise<void>;
}

const CACHE = process.env.BENCH_CACHE ?? join(ROOT, ".bench-cache");
const WHILE_LOADING = ["fsync = off", "wal_level = minimal", "max_wal_senders = 0", "autovacuum = off", "jit = off"];

function commandIn(folder: string) {
  return { cwd: folder, env: { ONCEOVER_DATA_DIR: folder, ONCEOVER_RATE_LIMIT: "0" } };
}

async function open(folder: string): Promise<Populated> {
  const { url, leave } = await joinCluster(folder, pino({ level: "error" }));
  await migrate(url, readMigrations(MIGRATIONS_FOLDER));
  const db = openDatabase(url);
  const installation = await openInstallation(db, "sandbox");
  const home = await findSandboxHome(db, installation, folder);
  const [secret, access] = [await keptSecret(join(home, "secret")), await openDemoAccess(db, home)];
  const close = () => closeDatabase(db).then(leave);
  return { url, db, installation, secret, access, command: commandIn(folder), close };
}

async function administer(url: string, ...statements: string[]) {
  const session = await openSession(url);
  for (const statement of statements) await session.query(statement);
  await session.end();
}

/** A worker would do this meanwhile, and disturb what is being measured. */
async function markOld(db: Database) {
  while (await markOldOrders(db));
  await countOldScores(db);
}

export async function countOldScores(db: Database) {
  const engine = { providers: { suppliers: new Map([["hotelbeds", { replayMs: null }]]) } };
  while (await countScores({ db, engine } as unknown as EngineContext));
}

async function fill({ url, db, installation, secret }: Populated, orders: number) {
  const partners = await db.prisma.partner.findMany({ orderBy: { id: "asc" } });
  const partnerIds = partners.flatMap(({ id }, index) => (index === 0 ? [id, id, id] : id));
  await copyOrders(url, orders, { installation, partnerIds });
  await administer(
    url,
    "TRUNCATE order_marks, order_listings",
    `UPDATE order_marking SET position = (SELECT max(position) FROM history),
      (last_old_id, next_old_id) = (SELECT max(id), max(id) FROM orders)`,
    "ANALYZE",
  );
  await recountTallies(db);
  await addCasework(url);
  await foldTallies(db);
  await forgetTotals(db);
  await db.pool.query(`INSERT INTO ledger_progress (posted_after) VALUES (NULL)
    ON CONFLICT (id) DO UPDATE SET posted_after = NULL`);
  await catchUp(db);
  await markOld(db);
  console.error("Sealing their history…");
  await sealHistory({ db, signer: signerFor(secret), installationId: installation.id, now: Date.now });
  await administer(url, "VACUUM ANALYZE", "ALTER SYSTEM RESET ALL");
}

/** The real engine makes the sandbox's sample orders, and those are then copied. */
async function build(folder: string, orders: number) {
  console.error(`Making ${orders} orders in ${folder}. Later runs reuse them until a migration is edited.`);
  await stopPostmaster(join(folder, "postgres"));
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  const cluster = await joinCluster(folder, pino({ level: "error" }));
  await administer(cluster.url, ...WHILE_LOADING.map((setting) => `ALTER SYSTEM SET ${setting}`));
  await cluster.leave();
  await (await startOnceover({ ...commandIn(folder), samples: true, args: ["--role", "web"] })).stop();
  const populated = await open(folder);
  await fill(populated, orders).finally(populated.close);
  await writeFile(join(folder, "built"), "");
  return folder;
}

/** Starts the database with that many orders. It is built unless the cache has one that today's migrations extend. */
export async function populate(orders: number): Promise<Populated> {
  const migrations = readMigrations(MIGRATIONS_FOLDER);
  const folders = migrations.map((_, index) => {
    const schema = hash("sha256", JSON.stringify(migrations.slice(0, index + 1))).slice(0, 10);
    return join(CACHE, `${orders}-${schema}`);
  });
  const newest = folders.at(-1) as string;
  const folder = await exclusively(`${newest}.lock`, async () => {
    return folders.findLast((one) => existsSync(join(one, "built"))) ?? build(newest, orders);
  });
  const populated = await open(folder);
  await markOld(populated.db);
  return populated;
}
