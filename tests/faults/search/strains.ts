import type { Answer } from "../../../lib/orders/calls";
import type { Happening } from "./happenings";
import type { Story } from "./run";
import { isChanging } from "./serve";

/** Happenings that only random stories have. They would double the search, and most matter only beside other faults. */

const THROTTLED: Answer<unknown> = { outcome: "unsent", detail: "429", throttled: "provider", retryAfterMs: 2000 };
const PACED: Answer<unknown> = { outcome: "unsent", detail: "paced", throttled: "us", retryAfterMs: 5000 };
const KILLED: Answer<unknown> = { outcome: "unknown", detail: "stopped", interrupted: true };

const STRAINS = Object.entries({ "is throttled": THROTTLED, "is paced": PACED, "kills its caller": KILLED });

/** What comes of load, and of code that crashes. */
export function strains(run: Story): Happening[] {
  const { pendingCall, throttled } = run.order.progress;
  if (!pendingCall) {
    const turn: Happening = [
      "its turn comes early",
      (r) => r.tell({ type: "due", ownerGone: false, isTurn: true }),
      true,
    ];
    return throttled?.by === "us" ? [turn] : [];
  }
  const { step } = pendingCall;
  const lasting = STRAINS.map(
    ([name, strain]): Happening => [
      `${step} ${name} for a long time`,
      (r) => void Object.assign(r.world, { down: [step], strain }),
    ],
  );
  const killsLate: Happening = [
    `${step} runs, and then kills its caller`,
    (r) => {
      r.serve();
      r.answer(KILLED);
    },
  ];
  return [
    [`${step} is throttled for a moment`, (r) => r.answer(THROTTLED), true],
    [`${step} waits for its turn`, (r) => r.answer(PACED), true],
    ...(isChanging(step) ? [killsLate] : []),
    ...(run.world.down.length === 0 ? lasting : []),
  ];
}

/** Some suppliers say that something has changed, and not what. It need not have. */
export function supplierEvents({ world, setting }: Story): Happening[] {
  if (!setting.supplier.canFind || world.bookings.length === 0) return [];
  return [["the supplier sends an event", (r) => r.tell({ type: "hint", about: "booking" }), true]];
}
