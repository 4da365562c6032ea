import { Readable } from "node:stream";
import { beforeEach, expect, test } from "vitest";
import type { Engine } from "../../lib/engine/engine";
import { financeFeature } from "../../lib/features/finance/feature";
import { holdbackOf } from "../../lib/orders/decision/erasure";
import { awaitedResults, isHoldInDoubt } from "../../lib/orders/operations";
import type { Order } from "../../lib/orders/order";
import { ROLES, type Role } from "../../lib/orders/roles";
import { RESTING_STATES } from "../../lib/orders/states";
import { FEATURES } from "../../lib/server/features";
import {
  falseClaims,
  LINE_CLAIMS,
  miscounts,
  omissions,
  PAGE_CLAIMS,
  SALE_LINE_CLAIMS,
  SALE_PAGE_CLAIMS,
  truthOf,
} from "./pages/claims";
import { type Inspector, inspectorOf } from "./pages/inspector";
import { simulate } from "./simulation/simulate";
import { LONG, TIME_LIMIT_MS } from "./support/scale";
import { HOUR, PRICE, type Site } from "./support/site";

const SEED = Number(process.env.SEED ?? 3);
const ORDERS = LONG ? 1000 : 180;
/** The simulation's own changes of name are to Guest0, Guest1 and so on. */
const PERSONAL = /zenobia|quillfeather|xanthe|7700 ?900|guest\d/i;
const MASKED = ["support", "finance", "auditor"];
/** Finance's are closed to some roles, and are not read here. */
const EXPORTS = FEATURES.filter((feature) => feature !== financeFeature).flatMap(({ exports = {} }) =>
  Object.keys(exports),
);

/** Every third order shares its email with the one before. */
function guestOf(index: number) {
  const number = index % 3 === 2 ? index - 1 : index;
  const phone = `+44 7700 900${String(number).padStart(3, "0")}`;
  return { firstName: "Zenobia", lastName: "Quillfeather", email: `xanthe.${number}@example.org`, phone };
}

const isErased = ({ progress }: Order) => progress.erasedAt !== undefined;
const underEmailOf = (order: Order, all: Order[]) =>
  isErased(order) ? [order] : all.filter(({ terms }) => terms.guest.email === order.terms.guest.email);

const faults = new Set<string>();
/** The claims that some text has made. */
const met = new Set<string>();
/** How each order stood when it was last opened. */
const versions = new Map<string, string>();

beforeEach(() => {
  for (const record of [faults, met, versions]) record.clear();
});

/** The quick form shows each order to one role of each kind, and the roles take turns. */
function rolesAt(turn: number): readonly Role[] {
  const kinds = [MASKED, ROLES.filter((role) => !MASKED.includes(role))];
  return LONG ? ROLES : kinds.map((roles) => roles[turn % roles.length] as Role);
}

/** Until `isSettled`, only the orders that have moved are opened, and by one role. */
async function openPages(
  site: Site,
  desk: Inspector,
  isSettled: boolean,
  wanted = (_: Order) => true,
  rolesFor = isSettled ? rolesAt : (): readonly Role[] => ["support"],
) {
  const [orders, books] = [await desk.orders(), await site.control.books()];
  expect(orders).toHaveLength(await site.db.prisma.order.count());
  for (const [turn, order] of orders.filter(wanted).entries()) {
    const truth = truthOf(order, books, site.agreements.get(order.reference));
    const version = JSON.stringify([order.version, order.progress.pendingCall?.step, order.progress.task?.step, truth]);
    if (!isSettled && versions.get(order.id) === version) continue;
    versions.set(order.id, version);
    const family = underEmailOf(order, orders);
    const charges = family.map((one) => truthOf(one, books).captures);
    for (const role of rolesFor(turn)) {
      const { all, top, reply, line, listed } = await desk.pageOf(role, order);
      const add = (found: string[], text: string | null) => {
        for (const fault of found) faults.add(`${order.state} ${order.reference}: ${fault} in: ${text}`);
      };
      add(falseClaims([...PAGE_CLAIMS, ...SALE_PAGE_CLAIMS], top, truth, isSettled, met), top);
      add(falseClaims([...LINE_CLAIMS, ...SALE_LINE_CLAIMS], line, truth, isSettled, met), line);
      if (isSettled && (reply || truth.captured > 0)) add(omissions(line, truth), line);
      const isSteady = isSettled || family.every((one) => !truthOf(one, books).isUnsteady);
      if (reply && isSteady && miscounts(reply, charges)) add([`there are ${charges} charges`], reply);
      const references = family.map(({ reference }) => reference).sort();
      if (reply && listed.toSorted().join() !== references.join()) add([`the orders are ${references}`], reply);
      if (PERSONAL.test(`${top} ${reply}`)) add(["the guest is named"], `${top} ${reply}`);
      const isHidden = isErased(order) || MASKED.includes(role);
      const key = isSettled ? JSON.stringify(await desk.open(role, "key", { id: order.keyId })) : "";
      if (PERSONAL.test(all + key) === isHidden)
        add([`the guest is ${isHidden ? "shown to" : "hidden from"} ${role}`], `${PERSONAL.exec(all + key)}`);
    }
  }
}

/** Few rounds end with a refund under way, so one is left waiting for its event and one unsent. */
async function catchRefundsUnderWay(site: Site, desk: Inspector, engine: Engine) {
  const orders = (await desk.orders()).filter(
    ({ state, seen, progress }) =>
      state === "confirmed" &&
      seen.payment?.status === "captured" &&
      progress.cases.length + progress.refunds.length === 0,
  );
  const chosen = ["adyen", "stripe"].flatMap((name) => orders.find(({ terms }) => terms.card?.provider === name) ?? []);
  await site.control.setFault({ provider: "stripe", operation: "refund", kind: "throttle", times: 1 });
  for (const { id } of chosen) await site.act(engine, id, id, { action: "refund", amount: { ...PRICE, amount: 1000 } });
  await engine.idle();
  await openPages(site, desk, false, ({ id }) => chosen.some((one) => one.id === id));
}

/** Erases a guest of each kind of ending that allows it. Their providers then speak of them again. */
async function eraseSome(site: Site, desk: Inspector) {
  const orders = await desk.orders();
  const free = orders.filter((order) => !holdbackOf(order, site.clock.now));
  const kindOf = ({ state, terms, seen, progress }: Order) =>
    [state, !terms.card, seen.payment?.disputed, progress.refunds.length > 0, !terms.variants].join();
  const isPlainlyPaid = ({ state, terms, seen, progress }: Order) =>
    state === "confirmed" &&
    terms.card?.provider === "stripe" &&
    seen.payment?.status === "captured" &&
    !seen.payment.disputed &&
    progress.refunds.length === 0;
  const [disputed, refunded] = free.filter(isPlainlyPaid) as [Order, Order];
  const chosen = [disputed, refunded, ...new Map(free.map((one) => [kindOf(one), one])).values()];
  for (const order of new Map(chosen.map((one) => [one.terms.guest.email, one])).values())
    await desk.erase(underEmailOf(order, orders));
  const erased = (await desk.orders()).filter(isErased);
  await site.control.dispute(`${disputed.seen.payment?.id}`);
  await site.control.refundInDashboard(`${refunded.seen.payment?.id}`, 1000);
  for (const { id } of erased) await desk.use("ops", "act", { orderId: id, action: "check" });
  expect(new Set(erased.map(({ state }) => state))).toEqual(
    new Set(RESTING_STATES.filter((state) => state !== "watched")),
  );
}

/** A batch and a comparison, so that their exports have rows, both with text that names a guest. */
async function fillReports({ db }: Site, desk: Inspector) {
  const { reference, partnerId, terms, seen } =
    (await desk.orders()).find(
      (one) => one.state === "confirmed" && one.terms.supplier === "hotelbeds" && !isErased(one),
    ) ?? expect.fail("No order");
  const batch = await desk.use("ops", "checkAll", { filter: { tab: "all", q: "Quillfeather" }, perSecond: 25 });
  const text = `Booking no,Your ref,Guest,Amount,Currency\n${seen.booking?.supplierReference},${reference},${terms.guest.email},1.00,EUR\n`;
  const file = { name: "Quillfeather.csv", size: text.length, body: Readable.from([Buffer.from(text)]) };
  const run = await desk.use("ops", "importUpload", { ...file, supplier: "hotelbeds", options: { mapping: {} } });
  await expect.poll(() => db.prisma.reconciliationRun.findFirst()).toMatchObject({ status: "complete" });
  const { id: findingId } = await db.prisma.finding.findFirstOrThrow({ where: { kind: "amount_differs" } });
  await desk.use("ops", "settleFindings", { about: { findingId }, state: "disputed", reason: terms.guest.email });
  const partner = { id: partnerId };
  await db.prisma.partner.create({ data: { ...partner, name: "Storefront" } });
  return {
    batch,
    partner,
    deliveries: partner,
    reconciliationRun: { id: run },
    findings: { run },
    disputes: { run },
    queue: { tab: "all" },
  };
}

/** The pages that are about no one order or key. */
async function openLists(desk: Inspector, params: Record<string, object>) {
  const names = [
    "overview",
    "orders",
    "keys",
    "queue",
    "handover",
    "batches",
    "batch",
    "partners",
    "partner",
    "audit",
    "controls",
    "asOf",
    "reconciliation",
    "reconciliationRun",
  ] as const;
  for (const role of ROLES)
    for (const name of names) {
      const text = JSON.stringify(await desk.open(role, name, params[name] ?? {}));
      if (MASKED.includes(role) && PERSONAL.test(text)) faults.add(`the ${name} page names a guest to ${role}`);
    }
}

async function openExports(site: Site, desk: Inspector, params: Record<string, object>) {
  const [orders, books] = [await desk.orders(), await site.control.books()];
  const cents = (cell = "") => Math.round(Number(cell) * 100);
  for (const role of ROLES) {
    // The samples are the sandbox's own files, and no reports of ours. Nothing is lost where there is no restore.
    for (const name of EXPORTS.filter((one) => !one.startsWith("sample-") && !["shop-orders", "lost"].includes(one))) {
      const { text, rows } = await desk.download(role, name, params[name] ?? {});
      if (MASKED.includes(role) && PERSONAL.test(text)) faults.add(`the ${name} export names a guest to ${role}`);
      for (const order of orders.filter(isErased)) {
        const own = rows.filter((row) => Object.values(row).includes(order.reference));
        if (PERSONAL.test(JSON.stringify(own))) faults.add(`the ${name} export names an erased guest to ${role}`);
      }
      if (name !== "orders") continue;
      expect([rows.length, PERSONAL.test(text)]).toEqual([ORDERS, !MASKED.includes(role)]);
      for (const order of orders.filter(({ terms }) => terms.card)) {
        const { Held, Captured, Refunded } = rows.find((row) => row.Order === order.id) ?? {};
        const { held, captured, refunds } = truthOf(order, books);
        const refunded = refunds("succeeded", "pending").reduce((sum, { amount }) => sum + amount, 0);
        // Nothing says what a failed capture has left of its hold, so the export gives the provider's last word.
        if (isHoldInDoubt(order) || awaitedResults(order).length > 0) continue;
        const [said, booked] = [[Held, Captured, Refunded].map(cents).join(), [held, captured, refunded].join()];
        if (said !== booked) faults.add(`${order.reference} is exported as ${said}, and the books have ${booked}`);
      }
    }
  }
}

async function atEnd(site: Site, engine: Engine, pass: (gapMs: number) => Promise<void>) {
  const desk = inspectorOf(site, engine);
  await desk.addStaff();
  for (const { id, terms } of await desk.orders()) {
    const { firstName, lastName, email, phone } = terms.guest;
    await desk.use("support", "note", { orderId: id, note: `${firstName} ${lastName}, ${email}, ${phone}` });
  }
  await openPages(site, desk, true);
  await catchRefundsUnderWay(site, desk, engine);
  for (const days of [30, 1]) await pass(days * 24 * HOUR);
  await eraseSome(site, desk);
  await openPages(site, desk, true, isErased);
  const params = await fillReports(site, desk);
  await openLists(desk, params);
  await openExports(site, desk, params);
}

const afterRound = (site: Site, engine: Engine) => openPages(site, inspectorOf(site, engine), false);

test(
  "pages, replies to guests and exports say only what the providers' books show, and mask what they must",
  async () => {
    const { violations } = await simulate(SEED, ORDERS, {}, {}, { guestOf, afterRound, atEnd });
    expect([...violations, ...faults], `SEED=${SEED}`).toEqual([]);
    // A sentence that is reworded must not slip out of the check.
    const unmet = [...PAGE_CLAIMS, ...LINE_CLAIMS].map(({ words }) => words).filter((words) => !met.has(words));
    if (!process.env.SEED) expect(unmet).toEqual([]);
  },
  TIME_LIMIT_MS,
);

test(
  "the orders that agencies sell keep the promise, and their pages and replies say only what the books show",
  async () => {
    const atEnd = (site: Site, engine: Engine) =>
      openPages(site, inspectorOf(site, engine), true, undefined, () => ["support"]);
    const { violations } = await simulate(
      SEED,
      LONG ? 300 : 36,
      { isOfAgency: true },
      {},
      { guestOf, afterRound, atEnd },
    );
    expect([...violations, ...faults], `SEED=${SEED}`).toEqual([]);
    const unmet = [...SALE_PAGE_CLAIMS, ...SALE_LINE_CLAIMS].filter(({ words }) => !met.has(words));
    if (!process.env.SEED) expect(unmet).toEqual([]);
  },
  TIME_LIMIT_MS,
);
