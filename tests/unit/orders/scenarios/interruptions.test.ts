import { expect, test } from "vitest";
import { groupOf } from "../../../../lib/features/batches/items";
import type { Step as Call } from "../../../../lib/orders/calls";
import { decide } from "../../../../lib/orders/decision/decide";
import { Story } from "../../../faults/search/run";
import { PAYMENTS, SUPPLIERS } from "../../../faults/search/world";
import { answerCalls, checkNow, DAYS, HOURS, is, passes, type Step, shows, staff } from "./steps";

const ownerDies: Step = (run) => run.tell({ type: "due", ownerGone: true });
const moduleStops = is({ outcome: "unknown", detail: "It kept its thread busy.", interrupted: true });

function start(): Story {
  const [supplier, payments] = [SUPPLIERS["look-up with a window"], PAYMENTS.card];
  return new Story({ decide, transitions: new Set(), supplier, payments }).start();
}

/** Every other call is answered, until that one is in flight. */
function reach(run: Story, call: Call) {
  for (answerCalls(run, call); !run.order.progress.pendingCall; answerCalls(run, call)) {
    run.now = run.order.dueAt as number;
    run.tell({ type: "due", ownerGone: false });
  }
}

function interrupt(run: Story, call: Call, times: number, how = ownerDies) {
  for (let time = 0; time < times; time++) {
    reach(run, call);
    how(run);
  }
  return run;
}

test.each([
  ["price", ownerDies],
  ["capture", ownerDies],
  ["capture", moduleStops],
] as const)("an order whose %s keeps killing its caller waits for a person, who can set it going", (call, how) => {
  const run = interrupt(start(), call, 4, how);
  expect(run.order.progress.cases).toContainEqual(expect.objectContaining({ cause: "crash_loop", needsPerson: true }));
  shows({ recommended: null, headline: /halted until a person acts/ })(run);
  expect(groupOf(run.order, run.context)).toBe("person");

  const { calls } = run.order.progress.counts;
  run.tell({ type: "hint", about: "booking" });
  passes(call === "price" ? 1000 : 7 * HOURS)(run);
  expect(run.order.progress.counts.calls).toBe(calls);

  checkNow(run);
  shows({ state: "confirmed", cases: [], rooms: 1, guestPays: 184 })(run);
  expect(run.order.progress.interruptions).toBeUndefined();
});

test("a person's action gets one try, and is answered if that kills too, so that another can follow", () => {
  const run = interrupt(start(), "capture", 4);
  run.command({ action: "retry" });
  ownerDies(run);
  shows({ answer: "failed", message: /stopped.*halted/ })(run);
  expect(run.order.progress.pendingCall).toBeNull();

  staff({ action: "void" })(run);
  passes(DAYS)(run);
  shows({ cases: [], rooms: 0, guestPays: 0 })(run);
});

test("orders that shared the process are taken up at once the first time, and then at different moments", () => {
  expect(interrupt(start(), "capture", 1).order.progress.pendingCall).not.toBeNull();
  const run = interrupt(start(), "capture", 1);
  reach(run, "capture");
  const waitWith = (jitter: number) => {
    const change = decide(run.order, { type: "due", ownerGone: true }, { ...run.context, jitter });
    return change?.call ?? Number(change?.order.dueAt) - run.now;
  };
  expect([waitWith(0.1), waitWith(0.9)]).toEqual([1000, 9000]);
});

test("restarts halt no order, however many come during its calls", () => {
  const restart: Step = (run) => run.tell({ type: "due", ownerGone: true, ownerResigned: true });
  const run = interrupt(start(), "capture", 4, restart);
  passes(DAYS)(run);
  shows({ state: "confirmed", cases: [], rooms: 1, guestPays: 184 })(run);
});

test("an answer clears an order, so interruptions of different steps do not add up", () => {
  const run = interrupt(interrupt(start(), "price", 3), "capture", 3);
  passes(DAYS)(run);
  shows({ state: "confirmed", cases: [], rooms: 1, guestPays: 184 })(run);
});

test("a checkout that is confirmed during such a pause, and was given up, is answered once", () => {
  const [supplier, payments] = [SUPPLIERS["look-up with a window"], PAYMENTS["card with results by event"]];
  const run = new Story({ decide, transitions: new Set(), supplier, payments }).start();
  answerCalls(run, "book");
  run.world.feeApplies = true;
  const booked = run.serve();
  run.command({ action: "cancel" }, "partner");
  run.answer(booked);
  answerCalls(run, "quote_cancellation");
  ownerDies(run);
  reach(run, "capture");
  const [pendingCall, answer] = [run.pendingCall, run.serve()];
  ownerDies(run);
  run.tell({ type: "answered", pendingCall, answer });
  shows({ state: "confirmed" })(run);

  passes(HOURS)(run);
  shows({ state: "cancelled" })(run);
  expect(run.replies.map(({ keyId }) => keyId)).toEqual(["checkout", "key0"]);
});
