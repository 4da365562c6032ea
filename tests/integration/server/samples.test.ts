import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toOrder } from "../../../lib/engine/store/orders";
import { CAUSES } from "../../../lib/orders/order";
import { STATES } from "../../../lib/orders/states";
import { sandboxControl } from "../../../lib/sandbox/control";
import { fileDatabase } from "../../support/file-database";
import { startOnceover } from "../../support/onceover";

const RARE =
  `account_fault booking_cancelled booking_lost charge_differs crash_loop engine_fault fee_differs fee_unknown fee_waived
  hold_left look_up_failing paid_twice payment_differs refund_overdue refund_owed`.split(/\s+/);

/** Nothing is watched until somebody scans the other shop. */
const ONLY_WATCHED =
  "watched charged_twice booked_twice cancelled_unrefunded hold_lapsing order_differs no_order".split(" ");
const expected = (all: readonly string[]) => new Set(all.filter((one) => ![...RARE, ...ONLY_WATCHED].includes(one)));

const { prisma, url } = await fileDatabase();

test("a new sandbox gets orders in every state and with each common kind of case, once, and its books agree", async () => {
  const options = { samples: true, args: ["--sandbox"], env: { DATABASE_URL: url } };
  const servers = await Promise.all([startOnceover(options), startOnceover(options)]);
  const orders = await prisma.order.findMany();
  const reached = await prisma.historyEntry.findMany({ where: { kind: "transition" }, distinct: "toState" });
  const open = await prisma.case.findMany({ where: { closedAt: null } });

  expect(orders.length).toBeGreaterThan(250);
  expect(orders.length).toBeLessThan(400);
  expect(orders.filter(({ changedAt }) => changedAt > new Date())).toEqual([]);
  expect(new Set(reached.map(({ toState }) => toState))).toEqual(expected(STATES));
  expect(new Set(open.map(({ cause }) => cause))).toEqual(expected(CAUSES));

  // The slips in Hotelbeds' sample statement fall on any of its orders.
  const scripted = open.filter(({ provider }) => provider !== "hotelbeds");
  const outcomesAt = (provider: string) =>
    new Set(
      orders
        .filter((row) => [row.supplier, toOrder(row).terms.card?.provider].includes(provider))
        .map(({ id, state }) =>
          [state, ...scripted.flatMap(({ orderId, cause }) => (orderId === id ? cause : []))].join(" "),
        ),
    );
  const ends = ["confirmed", "cancelled", "voided"];
  expect(outcomesAt("adyen")).toEqual(
    new Set([
      ...ends,
      "payment_failed",
      "payment_action_required",
      "confirmed capture_failed",
      "confirmed result_overdue",
    ]),
  );

  expect(outcomesAt("rapid")).toEqual(new Set([...ends, "confirmed booking_changed", "confirmed paid_unbooked"]));

  const findings = await prisma.payoutFinding.findMany({ where: { status: "open" }, orderBy: { kind: "asc" } });
  expect(findings.map(({ kind }) => kind)).toEqual(["amount_differs", "no_order", "not_paid_out", "payout_failed"]);

  const onAccount = orders.flatMap((row) => (toOrder(row).terms.card ? [] : row.reference));
  expect(onAccount).not.toEqual([]);

  const { folder } = await prisma.sandboxHome.findFirstOrThrow();
  const host = JSON.parse(await readFile(join(folder, "host.json"), "utf8"));
  const { bookings, payments } = await sandboxControl(host.url, host.token).books();
  for (const { reference, state } of orders.filter(({ id }) => !open.some(({ orderId }) => orderId === id))) {
    const live = bookings.filter((booking) => booking.reference === reference && booking.status === "confirmed");
    const captures = payments.filter((payment) => payment.reference === reference && payment.captures > 0);
    const paid = !onAccount.includes(reference) && ["confirmed", "cancelled"].includes(state);
    expect([live.length, captures.length], state).toEqual([state === "confirmed" ? 1 : 0, paid ? 1 : 0]);
  }
  await Promise.all(servers.map((server) => server.stop()));
});
