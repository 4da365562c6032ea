import { appendFileSync, chmodSync, cpSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openInstallation } from "../../../lib/engine/store/installation";
import { declareRestore } from "../../../lib/platform/database/continuity";
import type { Database } from "../../../lib/platform/database/database";
import { Witness } from "../../../lib/platform/database/witness";
import { openStorage } from "../../../lib/server/storage";
import { createDatabase } from "../../support/database";
import { temporaryFolder } from "../../support/folders";
import { runOnceover } from "../../support/onceover";
import { borrowDatabase } from "../../support/reused-database";

const log = pino({ level: "silent" });

async function signsIn({ prisma }: Database) {
  return (await prisma.restore.findMany({ orderBy: { noticedAt: "asc" } })).map(({ sign }) => sign);
}

/** One heartbeat of a process that has just started. */
async function start(db: Database, file?: string) {
  const witness = new Witness(db, log, file);
  const restoredAt = await witness.look();
  await witness.saved();
  return restoredAt;
}

async function running(open = borrowDatabase) {
  const db = await open();
  onTestFinished(db.drop);
  await openInstallation(db, "test");
  const file = join(temporaryFolder(), "heartbeats/mark.json");
  const witnesses = [new Witness(db, log, file), new Witness(db, log), new Witness(db, log)] as const;
  async function beat() {
    const noticed = await Promise.all(witnesses.map((witness) => witness.look()));
    await witnesses[0].saved();
    return noticed;
  }
  expect(await beat()).toEqual([null, null, null]);
  return {
    db,
    file,
    beat,
    /** As a service does it that keeps unlogged tables and does not tell its timeline. */
    async losesHeartbeats() {
      const data = await db.prisma.heartbeatMark.findMany();
      await beat();
      await db.prisma.$transaction([
        db.prisma.heartbeatMark.deleteMany(),
        db.prisma.heartbeatMark.createMany({ data }),
      ]);
      return data;
    },
    restarts: () =>
      db.pool.query(`UPDATE lineage SET server = 'earlier',
        origin = regexp_replace(origin, '[0-9]+$', pg_current_xact_id()::xid::text)`),
  };
}

test("neither a first start of several processes nor maintenance is taken for a restore", async () => {
  const { db, beat } = await running();
  await db.pool.query("VACUUM (FULL, FREEZE) continuity, lineage, heartbeat_marks, installation");
  expect([...(await beat()), await start(db)]).toEqual([null, null, null, null]);
  expect(await signsIn(db)).toEqual([]);
});

test("running processes notice lost writes with no other sign, as one incident, even after a newcomer has written", async () => {
  const { db, beat, losesHeartbeats } = await running();
  const kept = await losesHeartbeats();
  expect(await start(db)).toBeNull();
  const [noticed, ...others] = await beat();
  expect(noticed).not.toBeNull();
  expect([...others, ...(await beat())]).toEqual(Array(5).fill(noticed));
  const keptUntil = new Date(Math.min(...kept.map(({ at }) => at.getTime())));
  expect(await db.prisma.restore.findMany()).toMatchObject([{ sign: "behind", keptUntil }]);
});

test("the kept file shows a restore that was made while nothing ran, and turns another's doubt into the incident", async () => {
  const { db, file, losesHeartbeats, restarts } = await running();
  await losesHeartbeats();
  await restarts();
  const noticed = await start(db);
  expect([noticed, await signsIn(db)]).toEqual([expect.any(Number), ["doubt"]]);
  expect([await start(db, file), await start(db, file), await signsIn(db)]).toEqual([noticed, noticed, ["behind"]]);
});

test("a restart is nothing to one who saw the last heartbeat before it, and a doubt to one who left earlier", async () => {
  const { db, file, beat, restarts } = await running();
  await restarts();
  expect(await beat()).toEqual([null, null, null]);
  await restarts();
  expect([await start(db, file), await signsIn(db)]).toEqual([null, []]);
  await db.pool.query("INSERT INTO heartbeat_marks VALUES ('mark_elsewhere', now() + interval '1 minute')");
  await restarts();
  expect([await start(db, file), await signsIn(db)]).toEqual([expect.any(Number), ["doubt"]]);
});

test("an emptied unlogged table makes orders cautious, and is no incident", async () => {
  const { db, beat } = await running();
  await db.pool.query("TRUNCATE continuity");
  expect(await beat()).toEqual(Array(3).fill(expect.any(Number)));
  expect(await signsIn(db)).toEqual(["doubt"]);
});

test("a dump is noticed once, even when it is loaded under the same object ids", async () => {
  const { db } = await running();
  await db.pool.query("WITH dumped AS (DELETE FROM lineage RETURNING *) INSERT INTO lineage SELECT * FROM dumped");
  const [noticed, ...others] = await Promise.all([1, 2, 3].map(() => start(db)));
  expect([noticed, await signsIn(db)]).toEqual([expect.any(Number), ["copy"]]);
  expect([...others, await start(db)]).toEqual([noticed, noticed, noticed]);
});

test("a file that is spoilt or cannot be written stops nothing", async () => {
  const { db, file } = await running();
  writeFileSync(file, '{"id":');
  expect([await start(db, file), await start(db, join(file, "under-a-file")), await signsIn(db)]).toEqual([
    null,
    null,
    [],
  ]);
});

test("onceover restored makes orders cautious and opens one incident, however often it is run", async () => {
  const { db, beat } = await running(createDatabase);
  const restored = (since: string) =>
    runOnceover(["restored", "--since", since, "--json"], { env: { DATABASE_URL: db.url } });
  const [first, second, bad] = await Promise.all(
    ["2026-01-02T01:00:00+01:00", "2026-01-03T00:00:00Z", "yesterday"].map(restored),
  );
  expect([bad?.code, bad?.stderr]).toEqual([1, expect.stringContaining("--since must be a time")]);
  const { id } = JSON.parse(first?.stdout ?? "");
  expect(JSON.parse(second?.stdout ?? "")).toMatchObject({ id, path: `/restores/${id}` });
  expect(await db.prisma.restore.findMany()).toMatchObject([{ sign: "declared", keptUntil: new Date("2026-01-02") }]);
  expect(await beat()).toEqual(Array(3).fill(expect.any(Number)));
});

test("a declared restore is not taken for a restart that proved harmless before it", async () => {
  const { db } = await running();
  const past = { noticedAt: new Date("2026-02-01"), keptUntil: new Date("2026-02-01") };
  await db.prisma.restore.create({ data: { id: "rst_0", sign: "doubt", dispelled: true, ...past } });
  await declareRestore(db, new Date("2026-01-01"));
  expect(await signsIn(db)).toEqual(["doubt", "declared"]);
});

test("on a real server a restart is nothing, and a new timeline and a copied folder are incidents", async () => {
  async function signsAtStart(dataDir: string) {
    const closers: (() => unknown)[] = [];
    const lifetime = {
      onEnd: (close: () => unknown) => closers.unshift(close),
      stopRequested: new Promise(() => {}),
    } as never;
    try {
      const db = await openStorage({ databaseUrl: null, dataDir, logLevel: "silent" }, log, lifetime);
      await openInstallation(db, "test");
      await start(db, join(dataDir, "mark.json"));
      return await signsIn(db);
    } finally {
      for (const close of closers) await close();
    }
  }
  const [original, copy] = [temporaryFolder(), temporaryFolder()];
  expect([await signsAtStart(original), await signsAtStart(original)]).toEqual([[], []]);
  // Recovering from an archive ends in a new timeline, as promoting a standby does.
  appendFileSync(join(original, "postgres/postgresql.auto.conf"), "restore_command = 'false'\nhot_standby = off\n");
  writeFileSync(join(original, "postgres/recovery.signal"), "");
  expect(await signsAtStart(original)).toEqual(["failover"]);
  // PostgreSQL reports a file's times in whole seconds.
  await expect.poll(() => Date.now() - statSync(join(original, "postgres/PG_VERSION")).ctimeMs).toBeGreaterThan(1100);
  cpSync(original, copy, { recursive: true, preserveTimestamps: true });
  chmodSync(join(copy, "postgres"), 0o700);
  expect(await signsAtStart(copy)).toEqual(["failover", "copy"]);
});
