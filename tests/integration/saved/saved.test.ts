import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { signerFor } from "../../../lib/features/audit/checkpoint";
import { sealHistory } from "../../../lib/features/audit/sealing";
import { verifyHistory } from "../../../lib/features/audit/verify";
import { readBalances } from "../../../lib/features/finance/ledger/totals";
import { verifyLedger } from "../../../lib/features/finance/ledger/verify";
import { countScores } from "../../../lib/features/overview/counting";
import { readScorecard } from "../../../lib/features/overview/scorecard";
import { signIn } from "../../../lib/features/staff/sign-ins";
import { STATES } from "../../../lib/orders/states";
import { checkContinuity } from "../../../lib/platform/database/continuity";
import { openSession } from "../../../lib/platform/database/database";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { createDatabase } from "../../support/database";
import { temporaryFolder } from "../../support/folders";
import { createRig, HOUR, MINUTE } from "../../support/rig";
import { keptAndRecounted } from "../../support/tallies";
import { countRows, LIMITS, readAllSaved, type Saved, type SavedOrder } from "./saved";
import { PRICE, STORIES } from "./stories";

/** Loads and migrates it, and starts this build on it with the clock stopped where it was saved. */
async function open(saved: Saved, restoredAt: Date | null = null) {
  const db = await createDatabase({ empty: true });
  const session = await openSession(db.url);
  await session.query(saved.sql).finally(() => session.end());
  await migrate(db.url, readMigrations(MIGRATIONS_FOLDER));
  const counts = await countRows(db);
  // Loading counts as a restore, which PostgreSQL dates by its own clock.
  await checkContinuity(db, "mark_loaded", null);
  await db.prisma.installation.updateMany({ data: { restoredAt } });

  const booksFolder = temporaryFolder();
  writeFileSync(join(booksFolder, "books.jsonl"), saved.books);
  const clock = { now: saved.at };
  const rig = await createRig({ ...LIMITS, given: { db, booksFolder, clock: () => clock.now } });
  const signer = signerFor(saved.secret);
  return {
    ...rig,
    counts,
    clock,
    seal: () => sealHistory({ db, signer, installationId: rig.engine.installation.id, now: rig.engine.now }),
    verify: () => verifyHistory({ db, publicKey: signer.publicKey, held: [saved.checkpoint] }),
    resend({ key, body }: Pick<SavedOrder, "key" | "body">) {
      const headers = { authorization: `Bearer ${saved.apiKey}`, prefer: "wait=0" };
      return rig.request("POST", "/v1/hotels/bookings", { key, body, headers });
    },
  };
}

test("a release saves an order in every state that one can be left in", () => {
  const states = Object.values(STORIES).map(({ state }) => state);
  // A capture is committed together with the confirmation. Watched orders have no key, so they are saved apart.
  expect(STATES.filter((state) => !states.includes(state))).toEqual(["payment_captured", "watched"]);
});

describe.for(readAllSaved())("a database saved by release %s", ([release, saved]) => {
  test("is whole once migrated: its rows are there, history verifies, people sign in and keys replay", async () => {
    const rig = await open(saved);
    expect(rig.counts).toMatchObject(saved.counts);
    const statistics = "SELECT FROM pg_stats WHERE tablename = 'orders' AND attname = 'id' AND inherited";
    // A dump holds no statistics, so only the upgrade that gives `orders` its child table gathers them.
    if (release === "0.1.0") expect((await rig.db.pool.query(statistics)).rowCount).toBe(1);
    const { kept, recounted } = await keptAndRecounted(rig.db);
    expect(kept).toEqual(recounted);
    expect(await rig.verify()).toMatchObject({ ok: true, held: [1] });
    expect(await rig.db.prisma.partner.count({ where: { mayRefund: true } })).toBe(0);
    // Its clock stood years back, so these are dated by its history.
    const [before, then] = [saved.at - 24 * HOUR, saved.at].map((at) => new Date(at).toISOString().slice(0, 10));
    expect(await readBalances(rig.db, before)).toEqual([]);
    expect(await readBalances(rig.db, then)).toEqual(await readBalances(rig.db));
    expect((await readBalances(rig.db)).find(({ account }) => account === "sales")?.amount).toBeLessThan(-PRICE.amount);
    for (const { email, password } of saved.users) expect(await signIn(rig.db, email, password), email).not.toBeNull();

    for (const order of saved.orders) {
      const { id, key, body, state, reference, answer } = order;
      expect(await rig.order(id), key).toMatchObject({ state, reference });
      expect((await rig.resend({ key, body: { ...body, remark: "Another" } })).status, key).toBe(409);
      if (!answer) continue;
      const response = await rig.resend(order);
      expect({ status: response.status, text: await response.text() }, key).toEqual(answer);
    }
    const { watched = [] } = saved;
    for (const kept of watched) {
      const body = { updatedAt: new Date(saved.at - HOUR).toISOString() };
      const late = await rig.request("PUT", `/v1/watched-orders/${kept.orderNumber}`, {
        body,
        headers: { authorization: `Bearer ${saved.apiKey}` },
      });
      expect(await late.json()).toMatchObject({ ...kept, applied: false });
    }
    expect(await rig.db.prisma.order.count()).toBe(saved.orders.length + watched.length);
  });

  test("gives a sound order no case, when the upgrade looks at it or before its stay", async () => {
    const rig = await open(saved);
    const sound = saved.orders.filter(({ state, settles }) => state === "confirmed" && settles.state === state);
    expect(sound.length).toBeGreaterThan(0);
    await rig.control.heal();
    for (const { id, reference, key } of sound) {
      const lookUps = async () => (await rig.control.requests({ operation: "find", reference })).length;
      const before = await lookUps();
      // The migration dates this by PostgreSQL's clock, which the saved one is far behind.
      await rig.db.prisma.order.update({ where: { id }, data: { dueAt: new Date(saved.at) } });
      for (let due: number | null = saved.at; due !== null; due = (await rig.pass({ id }, 0)).dueAt)
        rig.clock.now = due;
      expect(await lookUps(), key).toBeGreaterThan(before);
      expect(await rig.db.prisma.case.count({ where: { orderId: id, openedAt: { gt: new Date(saved.at) } } })).toBe(0);
      expect(await rig.openCases({ id }), key).toEqual([]);
    }
  });

  test.for([
    ["an upgrade", null],
    ["a restore", new Date(saved.at + 1)],
  ] as const)("after %s, settles each unfinished order once, by the providers' books", async ([, restoredAt]) => {
    const rig = await open(saved, restoredAt);
    const { db, control, clock } = rig;
    await control.heal();
    for (; clock.now < saved.at + HOUR; clock.now += MINUTE) {
      const due = await db.prisma.order.findMany({ where: { dueAt: { lte: new Date(clock.now) } } });
      for (const order of due) await rig.pass(order, 0);
    }

    for (const order of saved.orders) {
      const { state } = await rig.order(order.id);
      expect({ state, books: await rig.books(order) }, order.key).toEqual(order.settles);
      expect(await rig.openCases(order), order.key).toEqual([]);
      expect((await rig.resend(order)).status, order.key).not.toBe(202);
    }
    const { payments } = await control.books();
    expect(new Set(payments.map(({ captured }) => captured))).toEqual(new Set([0, PRICE.amount]));
    const { kept, recounted } = await keptAndRecounted(rig.db);
    expect(kept).toEqual(recounted);
    // Those that went on posted only what changed, and their earlier part is posted now.
    const balances = Object.fromEntries((await readBalances(db)).map(({ account, amount }) => [account, amount]));
    const { captured = 0, refunded = 0, billed = 0 } = (await control.books()).totals.money.EUR ?? {};
    expect(balances).toMatchObject({ "provider:stripe": captured - refunded, "supplier:hotelbeds": -billed });
    expect(await verifyLedger(db)).toMatchObject({ ok: true });
    await countScores(rig);
    const { total } = await readScorecard(db, "30d", 0);
    expect(total).toMatchObject({ placed: saved.orders.length, open: 0 });
    expect(total.alone).toBeGreaterThanOrEqual(
      saved.orders.filter(({ state }) => state === "pending_reconciliation").length,
    );
    await rig.seal();
    expect(await rig.verify()).toMatchObject({ ok: true, checkpoints: 2, unsealed: 0 });
  });
});
