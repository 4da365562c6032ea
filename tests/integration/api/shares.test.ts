import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { BODY_LIMITS, BodyReader } from "../../../lib/api/bodies";
import { RateLimit } from "../../../lib/api/rate-limit";
import { MOST_AT_ONCE } from "../../../lib/engine/admission";
import { addPartner } from "../../../lib/features/partners/partners";
import { borrowDatabase } from "../../support/reused-database";
import { createRig, PAID_ONCE, type Rig } from "../../support/rig";
import { book } from "../../support/stack";

const PLACES = 16;
const SHARE = 15;

function smallRig() {
  for (const kind of ["changes", "repeats", "events"] as const)
    vi.spyOn(MOST_AT_ONCE, kind, "get").mockReturnValue(PLACES);
  // On one route a partner gets three of these in four.
  vi.spyOn(MOST_AT_ONCE, "checkouts", "get").mockReturnValue((SHARE * 4) / 3);
  return createRig({ timeoutMs: 120_000 });
}

const hang = ({ control }: Rig, times: number) => control.setFault({ operation: "book", kind: "hang_before", times });
const bookAsAnother = async (rig: Rig) => book(rig, (await addPartner(rig.db, { name: "Another" })).apiKey);
const attempts = async ({ db }: Rig) =>
  Number((await db.prisma.keyAttempt.aggregate({ _sum: { times: true } }))._sum.times);

test("repeats of a stuck key wait without shutting out anyone, and any too many are told that it is running", async () => {
  const rig = await smallRig();
  await hang(rig, 1);
  const answers = [rig.book({ key: "stuck" })];
  await rig.control.waitForHeld();
  for (let sent = 1; sent <= SHARE; sent++) {
    answers.push(rig.book({ key: "stuck" }));
    await expect.poll(() => attempts(rig), { interval: 2 }).toBe(sent);
  }

  expect(await (await rig.book({ key: "stuck" })).json()).toMatchObject({ status: 503, code: "booking_in_progress" });
  expect([(await bookAsAnother(rig)).status, (await rig.book()).status]).toEqual([201, 201]);
  await rig.control.releaseHeld();
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(Array(SHARE + 1).fill(201));
  expect(await rig.books({ reference: rig.referenceOf("stuck") })).toEqual(PAID_ONCE);
});

test.each([
  ["wait for", {}],
  ["leave", { prefer: "respond-async" }],
])("a partner whose requests %s many stuck checkouts gets its share and no more", async (_, headers) => {
  const rig = await smallRig();
  await hang(rig, SHARE);
  const stuck = Array.from({ length: SHARE }, () => rig.book({ headers }));
  await expect.poll(() => rig.control.requests({ operation: "book" })).toHaveLength(SHARE);

  const refused = await rig.book({ key: "more", headers });
  expect([refused.status, (await refused.json()).code]).toEqual([503, "unavailable"]);
  expect((await bookAsAnother(rig)).status).toBe(201);
  await rig.control.releaseHeld();
  await Promise.all(stuck);
  await rig.engine.idle();
  expect((await rig.book({ key: "more" })).status).toBe(201);
  expect((await rig.control.books()).totals).toMatchObject({ bookings: SHARE + 2, captures: SHARE + 2 });
});

/** Sends the start of a body and no more. It resolves once the server is reading that body, or has answered. */
async function stall(rig: Rig, path: string, { apiKey = rig.partner.apiKey, start = "{", headers = {} } = {}) {
  const reads = vi.spyOn(BodyReader.prototype, "read");
  const before = reads.mock.calls.length;
  const sent = { authorization: `Bearer ${apiKey}`, "idempotency-key": randomUUID(), ...headers };
  const stalled = request(rig.url + path, { method: "POST", headers: sent, agent: false }).on("error", () => {});
  onTestFinished(() => void stalled.destroy());
  const state: { status?: number } = {};
  const answered = once(stalled, "response").then(([{ statusCode }]) => (state.status = statusCode));
  answered.catch(() => {});
  stalled.write(start);
  await expect.poll(() => state.status ?? reads.mock.calls.length > before, { interval: 2 }).toBeTruthy();
  return { state, answered };
}

const PATHS = ["/v1/hotels/bookings", "/webhooks/stripe"];

test("stalled bodies take no place from a checkout, whoever sends them", async () => {
  const rig = await smallRig();
  const statuses = new Set();
  for (let sent = 0; sent < PLACES; sent++) {
    const headers = sent % 2 ? { "content-length": "500" } : {};
    const all = PATHS.flatMap((path) => [rig.partner.apiKey, "wrong"].map((apiKey) => ({ path, apiKey })));
    for (const { path, apiKey } of all) statuses.add((await stall(rig, path, { apiKey, headers })).state.status);
  }
  expect(statuses).toEqual(new Set([undefined, 401]));
  expect([(await bookAsAnother(rig)).status, (await rig.book()).status]).toEqual([201, 201]);
});

test.each([
  ["count", 2],
  ["bytes", 2500],
] as const)(
  "past the %s of bodies that may be arriving, the oldest gets 503 and the newcomer is read",
  async (limit, most) => {
    vi.spyOn(BODY_LIMITS, limit, "get").mockReturnValue(most);
    const rig = await createRig();
    for (const path of PATHS) {
      const send = () => stall(rig, path, { start: " ".repeat(1000) });
      const [oldest, ...others] = [await send(), await send(), await send()];
      expect([await oldest.answered, ...others.map(({ state }) => state.status)]).toEqual([503, undefined, undefined]);
    }
    expect((await rig.book()).status).toBe(201);
    expect((await rig.request("POST", "/webhooks/stripe", { body: {} })).status).toBe(400);
  },
);

test("a body that runs out of time gets 503, which a plain client retries", async () => {
  vi.spyOn(BODY_LIMITS, "ms", "get").mockReturnValue(0);
  const rig = await createRig();
  expect(await (await stall(rig, "/v1/hotels/bookings")).answered).toBe(503);
});

test("a partner's rate holds over three processes, and does not touch another's", async () => {
  const db = await borrowDatabase();
  onTestFinished(db.drop);
  let now = Date.now();
  const processes = [1, 2, 3].map(() => new RateLimit(db, 30, () => now));
  const allowed = (limit: RateLimit, partner: string, sent: number) =>
    Array.from({ length: sent }).filter(() => limit.admit(partner)).length;
  let total = 0;
  for (let second = 0; second < 3; second++) {
    for (const limit of processes) total += allowed(limit, "par_noisy", 50);
    await Promise.all(processes.map(({ sharing }) => sharing));
    now += 1000;
  }
  // Each let in a whole burst before it had heard of the others. Only those that heard of fewer then let in more.
  expect(total).toBeLessThanOrEqual(30 * 5);
  expect(allowed(processes[0] as RateLimit, "par_quiet", 50)).toBe(30);

  now += 60_000;
  const [first, second] = processes as [RateLimit, RateLimit];
  expect(allowed(first, "par_noisy", 20)).toBe(20);
  await first.sharing;
  expect(allowed(second, "par_noisy", 1)).toBe(1);
  await second.sharing;
  expect(allowed(second, "par_noisy", 50)).toBe(9);
  await second.sharing;
});
