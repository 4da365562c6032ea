import { randomUUID } from "node:crypto";
import Stripe from "stripe";
import { expect, onTestFinished, test, vi } from "vitest";
import { MOST_AT_ONCE } from "../../../lib/engine/admission";
import { openSession } from "../../../lib/platform/database/database";
import { createRig, NOTHING, PAID_ONCE, type Rig } from "../../support/rig";

const PLACES = 6;
const EXTRA = 4;

function smallRig() {
  for (const kind of ["changes", "reads", "events"] as const)
    vi.spyOn(MOST_AT_ONCE, kind, "get").mockReturnValue(PLACES);
  // One supplier and one payment provider together get three in four.
  vi.spyOn(MOST_AT_ONCE, "checkouts", "get").mockReturnValue((PLACES * 4) / 3);
  return createRig({ timeoutMs: 120_000 });
}

/** Whatever touches the table waits until the returned function is called. */
async function stall({ db }: Rig, table: string) {
  const session = await openSession(db.url);
  onTestFinished(() => session.end());
  await session.query(`BEGIN; LOCK ${table}`);
  return () => session.query("ROLLBACK");
}

/** Sends more than there is room for, and waits for the refusals while the rest cannot move. */
async function overfill(send: (key: string) => Promise<Response>) {
  const keys = Array.from({ length: PLACES + EXTRA }, () => randomUUID() as string);
  const refused: string[] = [];
  const answers = keys.map(async (key) => {
    const response = await send(key);
    const { code } = await response.json();
    if (code === "unavailable" && response.headers.get("retry-after") === "1") refused.push(key);
    return response.status;
  });
  await expect.poll(() => refused).toHaveLength(EXTRA);
  return { keys, refused, statuses: async () => (await Promise.all(answers)).sort() };
}

const acceptedWith = (status: number) => [...Array(PLACES).fill(status), ...Array(EXTRA).fill(503)];

test("checkouts past capacity are refused while the database stalls, and those accepted are paid once", async () => {
  const rig = await smallRig();
  const resume = await stall(rig, "idempotency_keys");
  const { keys, refused, statuses } = await overfill((key) => rig.book({ key }));
  await resume();

  expect(await statuses()).toEqual(acceptedWith(201));
  const booksOf = (key: string) => rig.books({ reference: rig.referenceOf(key) });
  for (const key of keys) expect(await booksOf(key)).toEqual(refused.includes(key) ? NOTHING : PAID_ONCE);
  for (const key of refused) {
    const again = await rig.book({ key });
    expect([again.status, again.headers.get("idempotent-replayed")]).toEqual([201, null]);
    expect(await booksOf(key)).toEqual(PAID_ONCE);
  }
});

test("checkouts that wait for a slow supplier do not shut out reads", async () => {
  const rig = await smallRig();
  await rig.control.setFault({ operation: "book", kind: "hang_before" });
  const { statuses } = await overfill((key) => rig.book({ key }));
  expect((await rig.request("GET", "/v1/bookings")).status).toBe(200);
  await rig.control.clearFaults();

  expect(await statuses()).toEqual(acceptedWith(201));
});

test("checkouts that go on after their requests were answered take up capacity, but keep out only new ones", async () => {
  const rig = await smallRig();
  expect((await rig.book({ key: "finished" })).status).toBe(201);
  await rig.control.setFault({ operation: "book", kind: "hang_before" });
  const send = async () => (await rig.book({ headers: { prefer: "respond-async" } })).status;
  for (let sent = 1; sent < PLACES; sent++) expect(await send()).toBe(202);

  expect((await Promise.all([send(), send(), send()])).sort()).toEqual([202, 503, 503]);
  expect((await rig.book({ key: "finished" })).status).toBe(201);
  await rig.control.clearFaults();
  await rig.engine.idle();

  expect((await rig.book()).status).toBe(201);
  expect((await rig.control.books()).totals).toMatchObject({ bookings: PLACES + 2, captures: PLACES + 2 });
});

test("look-ups for stuck orders take no place from a checkout, however slow they are", async () => {
  const rig = await smallRig();
  const finished = await rig.place();
  const stuck = [];
  for (let placed = 0; placed < PLACES; placed++) stuck.push(await rig.place({ rateId: "sandbox-lookup-down" }));
  await rig.control.setFault({ operation: "find", kind: "hang_before" });
  await rig.pass(finished, 3_600_000);
  for (const { id } of stuck) await rig.engine.advance(id);
  expect(rig.engine.running).toBe(PLACES);

  expect((await rig.book()).status).toBe(201);
  await rig.control.clearFaults();
});

test("requests that fail give their places back", async () => {
  const rig = await smallRig();
  for (let sent = 0; sent <= PLACES; sent++) expect((await rig.book({ body: { price: 1 } })).status).toBe(400);
});

test("reads past capacity are refused while the database stalls", async () => {
  const rig = await smallRig();
  const resume = await stall(rig, "orders");
  const { statuses } = await overfill(() => rig.request("GET", "/v1/bookings"));
  await resume();
  expect(await statuses()).toEqual(acceptedWith(200));
});

test("Stripe's events past capacity are refused, and only those that are stored are acknowledged", async () => {
  const rig = await smallRig();
  const resume = await stall(rig, "provider_events");
  const { keys, refused, statuses } = await overfill((id) => {
    const payload = JSON.stringify({ id, type: "customer.created" });
    const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: rig.sandbox.stripe.webhookSecret });
    return rig.request("POST", "/webhooks/stripe", { body: payload, headers: { "stripe-signature": signature } });
  });
  await resume();

  expect(await statuses()).toEqual(acceptedWith(200));
  const stored = await rig.db.prisma.providerEvent.findMany();
  expect(stored.map(({ id }) => id).sort()).toEqual(keys.filter((id) => !refused.includes(id)).sort());
});
