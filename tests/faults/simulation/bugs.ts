import { randomUUID } from "node:crypto";
import type { Supplier } from "../../../lib/connectors/contract";
import type { Answer, Step } from "../../../lib/orders/calls";
import type { Bug } from "./simulate";
import type { Storm } from "./subject";

type Flaw = NonNullable<Bug["call"]>;

function misreading(steps: Step[], misread: (answer: Answer<unknown>) => Answer<unknown>): Bug {
  const call: Flaw = async ({ step, request, context, send }) => {
    const answer = await send(request as never, context);
    return steps.includes(step) ? misread(answer) : answer;
  };
  return { call };
}

function readingDisputes(status: string): Bug {
  return misreading(["find_payment"], (answer) =>
    JSON.parse(JSON.stringify(answer).replaceAll(`"status":"${status}"`, '"status":"won"')),
  );
}

function claiming(traits: Partial<Supplier>): Bug {
  return {
    providers: (sound) => ({
      ...sound,
      suppliers: new Map([...sound.suppliers].map(([name, one]) => [name, { ...one, ...traits }])),
    }),
  };
}

/** An edit that no longer matches plants nothing, and the test that expects the bug to be caught then fails. */
function rewriting(...edits: [sound: string | RegExp, flawed: string][]): Bug {
  const flawed = (text: string) => edits.reduce((statement, edit) => statement.replace(...edit), text);
  // A connection also runs the sound statement, and one name cannot stand for both.
  return { commit: ({ query, send }) => send({ ...query, name: `!${query.name}`, text: flawed(query.text) }) };
}

function rewritingProgress(path: string, value: string): Bug {
  return rewriting([/r\."progress"/g, `jsonb_set(r.progress::jsonb, '${path}', ${value})::json`]);
}

/** In every statement that changes an order. */
const DUE_AT = /r\."dueAt"(?=, r\."changedAt")/g;

/**
 * Mistakes that other systems have shipped, each with the point that it breaks and the trouble that brings it out.
 * Then comes the world to try first, unless that is four orders on seed 1.
 */
export const BUGS: Record<string, [Bug, RegExp, Storm, first?: { seed: number; orders?: number }]> = {
  "a balance that is charged, read as lapsed and charged again": [
    {
      async call({ step, request, context, send }) {
        const answer = await send(request as never, context);
        if (step !== "capture" || !context.key.includes("_B1-") || answer.outcome !== "succeeded") return answer;
        return { ...answer, value: { ...(answer.value as object), status: "released" } };
      },
    },
    /^1: more was charged than was agreed/,
    { isOfAgency: true },
    { seed: 7, orders: 20 },
  ],
  "a top-up that is kept after its change is refused": [
    {
      providers: (sound) => {
        const stripe = sound.payments.get("stripe");
        const { capture, release } = stripe.operations;
        const keeping: typeof release = (request, context) =>
          (/_[^B]/.test(request.reference) ? capture : release)(request, context);
        const operations = { ...stripe.operations, release: keeping };
        return { ...sound, payments: new Map(sound.payments).set("stripe", { ...stripe, operations }) };
      },
    },
    /^1: more was charged than was agreed/,
    { isOfAgency: true, modify: "refused" },
    { seed: 10 },
  ],
  "an accepted capture taken as made": [
    misreading(["capture"], (answer) =>
      answer.outcome === "succeeded"
        ? { ...answer, value: { ...(answer.value as object), acceptedAs: undefined } }
        : answer,
    ),
    /^3: confirmed, but not charged/,
    { secondShare: 1, capture: "ignored" },
  ],
  "a booking taken as cancelled once one of its rooms is": [
    misreading(["cancel", "find"], (answer) =>
      JSON.parse(JSON.stringify(answer), (_, value) =>
        value?.rooms?.live < value?.rooms?.all ? { ...value, status: "cancelled" } : value,
      ),
    ),
    /^3: a \w+ order does not account for a live booking/,
    { secondShare: 1 },
    { seed: 55, orders: 20 },
  ],
  "a fresh key for every retry": [
    {
      call: ({ request, context, send }) =>
        send(request as never, { ...context, key: `${context.key}-${randomUUID()}` }),
    },
    /^1: a refund ran twice/,
    { refund: "lost answer" },
  ],
  "a timeout taken as a refusal": [
    misreading(["book"], (answer) =>
      answer.outcome === "unknown" ? { outcome: "refused", reason: "sold_out", detail: "" } : answer,
    ),
    /^3: the client was told that it failed/,
    { book: "lost answer" },
  ],
  "a timeout taken as never sent": [
    misreading(["book"], (answer) => (answer.outcome === "unknown" ? { outcome: "unsent", detail: "" } : answer)),
    /^1: more than one live booking/,
    { book: "late" },
    { seed: 7 },
  ],
  "a failed look-up taken as empty": [
    misreading(["find"], (answer) => (answer.outcome === "succeeded" ? answer : { outcome: "succeeded", value: [] })),
    /^1: more than one live booking/,
    { book: "lost answer", find: "lost request" },
    { seed: 13, orders: 20 },
  ],
  "absence trusted too soon": [
    claiming({ visibilityMs: -3_600_000 }),
    /^1: more than one live booking/,
    { book: "late" },
    { seed: 7 },
  ],
  "a supplier assumed to deduplicate": [
    claiming({ replayMs: 1e12 }),
    /^1: more than one live booking/,
    { book: "late" },
    { seed: 7 },
  ],
  "capture before booking": [
    {
      providers: (sound) => {
        const { payments } = sound;
        const stripe = payments.get("stripe");
        const { authorise, capture } = stripe.operations;
        const both: typeof authorise = async (request, context) => {
          const held = await authorise(request, context);
          if (held.outcome === "succeeded")
            await capture({ ...request, amount: held.value.amount }, { ...context, key: `${context.key}-early` });
          return held;
        };
        const operations = { ...stripe.operations, authorise: both };
        return { ...sound, payments: new Map(payments).set("stripe", { ...stripe, operations }) };
      },
    },
    /^2: money was captured for no booking/,
    {},
  ],
  "a release that is assumed to work": [
    {
      call: async ({ step, request, context, send }) =>
        step === "release"
          ? {
              outcome: "succeeded",
              value: {
                id: (request as { paymentId: string }).paymentId,
                status: "released",
                amount: { amount: 0, currency: "EUR" },
                holdExpiresAt: null,
              },
            }
          : send(request as never, context),
    },
    /^3: a hold outlives its order/,
    {},
    { seed: 7 },
  ],
  "an open dispute read as won": [readingDisputes("open"), /^3: a dispute has no case/, {}, { seed: 25, orders: 20 }],
  "a cost that follows the supplier's record": [
    rewritingProgress(
      "{quote,cost}",
      "coalesce(r.progress::jsonb #> '{booking,cost}', r.progress::jsonb #> '{quote,cost}', 'null')",
    ),
    /^2: what was agreed changed with no command/,
    {},
    { seed: 4 },
  ],
  "a confirmed booking that is never looked at again": [
    rewriting([DUE_AT, `CASE WHEN r.state <> 'confirmed' OR r.owner IS NOT NULL THEN r."dueAt" END`]),
    /^3: the booking's \w+ is not as agreed/,
    {},
    { seed: 4 },
  ],
  "a lost dispute read as won": [
    readingDisputes("lost"),
    /^3: we have lost money that no command recorded/,
    {},
    { seed: 52, orders: 20 },
  ],
  "an unfamiliar error taken as a refusal": [
    misreading(["book"], (answer) =>
      answer.evidence?.body?.includes("PRODUCT_ERROR")
        ? { outcome: "refused", reason: "rejected", detail: "" }
        : answer,
    ),
    /^3: the client was told that it failed/,
    { book: "unfamiliar error" },
  ],
  "a checkout that never grows too old to book": [
    rewritingProgress("{goAheadAt}", "'9e15'"),
    /^1: a booking started by itself/,
    { book: "unsent" },
  ],
  "a pause as long as the provider asks": [
    rewriting([
      DUE_AT,
      `CASE WHEN r.owner IS NULL AND r.progress #>> '{task,lastFailure,detail}' LIKE '%429%' THEN r."dueAt" + interval '3 years' ELSE r."dueAt" END`,
    ]),
    /^4: a step waits with no end/,
    { capture: "throttled" },
  ],
  "a reservation on account that is never given back": [
    rewriting(["DELETE FROM reservations WHERE", "$& false AND"]),
    /^3: the account has \d+ reserved/,
    {},
    { seed: 4 },
  ],
  // History's primary key would stop most stale writes by itself, so it is disarmed too.
  "no version check": [
    rewriting(
      [/ AND o.revision = r.expected/g, " AND r.expected IS NOT NULL"],
      [/INSERT INTO history.*?USING \(revision\)/s, "$& ON CONFLICT DO NOTHING"],
    ),
    /^[1-5]:/,
    { book: "slow answer" },
  ],
  "a failure stored as the answer to a checkout that went through": [
    rewriting(["SET status = r.status", "SET status = greatest(r.status, 502)"]),
    /^3: the client was told that it failed, and the order was confirmed/,
    {},
  ],
  "cases that close as they open": [
    rewriting([/"openedAt",\s+"closedAt"/, '"openedAt", now()']),
    /^4: left in/,
    { book: "lost answer", capture: "refused" },
  ],
};
