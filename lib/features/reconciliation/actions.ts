import { z } from "zod";
import type { Permission, Staff } from "../../orders/roles";
import { id, requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import type { Context } from "../context";
import type { ActionHandler, Handler } from "../feature";
import { type Form, keyedForm, type Transaction, transactOnce } from "../keyed-forms";
import { deliverFindings } from "./deliver";
import { queueListRun } from "./jobs";
import { linkRow } from "./links";
import { listSources } from "./lists";
import {
  type Decision,
  decideFindings,
  scopeOf,
  signOff,
  stopRun,
  undoDecisions,
  undoScopeOf,
  withdrawSignOff,
} from "./settle";
import { DECIDED_STATES, KINDS } from "./shared";

const form = z.object({ key: requiredText(255) });
const reasoned = form.extend({ reason: requiredText(2000) });

/** Done once for its key, in one transaction. The orders that it touches are then told. */
function action<Schema extends z.ZodType<Form>, Result>(
  name: string,
  input: Schema,
  work: (transaction: Transaction, staff: Staff, input: z.output<Schema>, context: Context) => Promise<Result>,
  permission: Permission = "check_bills",
): ActionHandler<Schema, Result> {
  return {
    permission,
    input,
    async handle(context, staff, given): Promise<Result> {
      const request = keyedForm(staff, `POST /reconciliation/${name}`, given);
      const { result } = await transactOnce(context.engine, request, async (transaction) => ({
        result: await work(transaction, staff, given, context),
      }));
      await deliverFindings(context, {
        OR: [{ settledBy: staff.id }, ...("orderId" in given ? [{ orderId: String(given.orderId) }] : [])],
      });
      return result;
    },
  };
}

const about = z.union([z.object({ findingId: id }), z.object({ runId: id, kind: z.enum(KINDS) })]);
const decided = z.enum(DECIDED_STATES);
const undoable = z.enum([...decided.options, "linked"]);
const counted = reasoned.extend({ about, count: z.int().positive().optional() });

export const settleFindings = action("settle", counted.extend({ state: decided }), decideFindings);

export const undoFindings = action("undo", counted.extend({ state: undoable }), undoDecisions);

/** What a decision would do, for its dialog. An address has no nesting, so `about` comes spread out. */
function scope<State extends string, Data>(
  state: z.ZodType<State>,
  read: (client: Transaction, decision: { about: Decision["about"]; state: State }, staff: Staff) => Promise<Data>,
): Handler<{ about: Decision["about"]; state: State }, Data> {
  return {
    permission: "read",
    input: z.preprocess((params) => ({ ...(params as object), about: params }), z.object({ about, state })),
    handle: ({ db }, staff, decision) => read(db.prisma, decision, staff),
  };
}

export const decisionScope = scope(decided, scopeOf);

export const undoScope = scope(undoable, undoScopeOf);

export const linkFinding = action(
  "link",
  reasoned.extend({ findingId: id, orderId: requiredText(300) }),
  linkRow,
  "act",
);

export const signOffRun = action("sign-off", form.extend({ runId: id }), (transaction, staff, { runId }) =>
  signOff(transaction, staff, runId),
);

export const undoSignOff = action("undo-sign-off", reasoned.extend({ runId: id }), withdrawSignOff);

export const stopComparing = action("stop", form.extend({ runId: id }), (transaction, staff, { runId }) =>
  stopRun(transaction, staff, runId),
);

export const compareNow = action(
  "compare",
  form.extend({ provider: id, upcoming: z.boolean().default(false) }),
  (transaction, actor, { provider, upcoming }, { engine }) => {
    const source = listSources(engine.providers).find((one) => one.provider === provider && one.upcoming === upcoming);
    if (!source) throw new RequestError("not_found", "That provider has no list to compare with.");
    return queueListRun(transaction, engine.now(), { ...source, actor });
  },
  "act",
);
