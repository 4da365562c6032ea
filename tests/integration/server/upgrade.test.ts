import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../../lib/platform/http/ports";
import { buildWith } from "../../support/later-build";
import { spawnOnceover } from "../../support/onceover";
import { book, createStack } from "../../support/stack";

test("a newer server waits for an older one until interrupted, and a server stops on a schema that it cannot serve", async () => {
  const stack = await createStack();
  onTestFinished(stack.close);
  const { db, partner, sandbox } = stack;
  const program = buildWith(["-- Breaking: it renames the orders\nALTER TABLE orders RENAME TO sales"]);
  const older = await stack.start();
  const probes = (url: string) =>
    Promise.all(["healthz", "readyz"].map(async (probe) => (await fetch(`${url}/${probe}`)).status));

  const PORT = String(await freePort());
  const newer = spawnOnceover(["start", "--no-dashboard"], { program, env: { ...stack.env, PORT } });
  await expect
    .poll(() => newer.output.stderr)
    .toMatch(new RegExp(`it renames the orders.*Stop onceover pid ${older.pid} `));
  expect(await probes(`http://127.0.0.1:${PORT}`)).toEqual([200, 503]);
  expect((await book(older, partner.apiKey)).status).toBe(201);
  newer.child.kill("SIGINT");
  expect(await newer.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("was interrupted") });

  // As a tool would that takes none of the migrator's locks.
  await db.pool.query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('z', '', 'z', now())",
  );
  await expect.poll(() => probes(older.url)).toEqual([200, 503]);
  expect((await book(older, partner.apiKey)).status).toBe(503);
  await expect.poll(() => db.prisma.process.count({ where: { beatAt: { gt: new Date(0) } } })).toBe(0);
  expect((await sandbox.control.books()).totals).toMatchObject({ bookings: 1, liveHolds: 0 });
  const { code, stderr } = await older.stop();
  expect([code, stderr.match(/stopped taking work.*migration z, which is breaking/g)?.length]).toEqual([0, 1]);
});
