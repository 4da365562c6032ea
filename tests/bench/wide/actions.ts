import { setTimeout as sleep } from "node:timers/promises";
import type { Booking } from "../../../lib/orders/booking-view";
import { SEND_WITHIN_MS } from "../../../lib/orders/decision/timing";
import { placeStuck } from "../../support/outage";
import { book, type Stack } from "../../support/stack";
import { median } from "../support/median";
import { type Operator, signInOperator } from "./operator";
import { against, latency, report } from "./report";
import { timeEach, times, withStack } from "./site";

const EACH = 40;
const CALL_LIMIT_MS = 5000;
const NOTES_ON_A_LONG_ORDER = 500;

/** One at a time, as a person would. Each must end in `state`. */
async function act(
  { db }: Stack,
  operator: Operator,
  orders: Booking[],
  state: string,
  form: (order: Booking) => object,
) {
  const where = { id: { in: orders.map(({ id }) => id) } };
  const versions = new Map((await db.prisma.order.findMany({ where })).map(({ id, version }) => [id, version]));
  const timesMs = await timeEach(orders, 1, async (order) => {
    const input = form(order) as { action: string };
    const deliberate = input.action !== "check" && { reason: "Measuring", seenVersion: versions.get(order.id) };
    const { ok, message } = await operator.run(`/orders/${order.id}`, "act", {
      orderId: order.id,
      ...deliberate,
      ...input,
    });
    if (!ok && deliberate) throw new Error(`${input.action} was not done: ${message}`);
  });
  const astray = await db.prisma.order.findFirst({ where: { ...where, state: { not: state } } });
  if (astray) throw new Error(`An order ended as ${astray.state}, not ${state}`);
  return timesMs;
}

/** No worker runs, so the stuck orders wait for their operator. */
export function run() {
  return withStack(async (stack) => {
    const { control } = stack.sandbox;
    const server = await stack.start({
      dashboard: true,
      args: ["--role", "web"],
      env: { HOTELBEDS_TIMEOUT_MS: String(CALL_LIMIT_MS) },
    });
    const operator = await signInOperator(stack.db, server);
    const paid = () => Promise.all(times(EACH).map(async () => (await book(server, stack.partner.apiKey)).json()));
    const unbooked = () => placeStuck(stack, server, EACH, { rateId: "sandbox-supplier-error" });
    const [warming, toRetry, toVoid] = [await unbooked(), await unbooked(), await unbooked()];
    await control.setFault({ operation: "find", kind: "down" });
    const unanswered = () => placeStuck(stack, server, EACH, { rateId: "sandbox-lost-response" });
    const [toCheck, toConfirm] = [await unanswered(), await unanswered()];
    await control.clearFaults();
    await control.heal();
    const booked = new Map((await control.books()).bookings.map(({ reference, id }) => [reference, id]));

    // Booking again is off while the first attempt could still be running.
    await sleep(SEND_WITHIN_MS + CALL_LIMIT_MS);
    await act(stack, operator, warming, "confirmed", () => ({ action: "retry" }));
    const note = ({ id }: Booking) => operator.run(`/orders/${id}`, "note", { orderId: id, note: "Rang the hotel" });
    const floor = median(await timeEach(warming, 1, note));
    const show = (label: string, timesMs: number[]) =>
      report(label, latency(timesMs), against("a note", median(timesMs), floor, "ms"));
    const refund = () => ({ action: "refund", amount: "10.00" });
    show("check now", await act(stack, operator, toCheck, "confirmed", () => ({ action: "check" })));
    show("retry", await act(stack, operator, toRetry, "confirmed", () => ({ action: "retry" })));
    show("void", await act(stack, operator, toVoid, "voided", () => ({ action: "void" })));
    const confirm = ({ reference }: Booking) => ({ action: "confirm", supplierReference: booked.get(reference) });
    show("confirm", await act(stack, operator, toConfirm, "confirmed", confirm));
    const cancel = () => ({ action: "cancel", amount: "10.00", maxFee: { amount: 0, currency: "EUR" } });
    show("cancel", await act(stack, operator, await paid(), "cancelled", cancel));
    show("refund", await act(stack, operator, await paid(), "confirmed", refund));

    const long = warming.slice(0, 1);
    await timeEach(times(NOTES_ON_A_LONG_ORDER), 1, () => note(long[0] as Booking));
    const refunds: number[] = [];
    for (const _ of times(10)) refunds.push(...(await act(stack, operator, long, "confirmed", refund)));
    show(`refund, after ${NOTES_ON_A_LONG_ORDER} notes`, refunds);
  });
}
