import { z } from "zod";
import { CAUSE_LABELS } from "../../orders/wording";
import { id, requiredText } from "../../platform/calls/inputs";
import { PAGE_SIZE } from "../../platform/database/paging";
import { defineAction } from "../feature";
import { queueFilter, queueInput, tabOf } from "../queue/index";
import { MOST_CAPTURED_AT_ONCE, originLabel, TAB_LABELS } from "../queue/shared";
import * as cases from "./batches";
import { BATCH_RATES, PLAN_GROUPS } from "./shared";

const form = z.object({ key: requiredText(255) });
const reason = requiredText(2000);
const perSecond = z.literal(BATCH_RATES);
const checkInput = form.extend({ perSecond, filter: queueInput });

/** What was searched for may be a guest's name, so the title leaves it out. */
function titleOf(input: z.output<typeof queueInput>): string {
  const { cause, provider, q } = input;
  const tab = tabOf(input);
  const origin = cause && (provider ? originLabel({ cause, provider }) : CAUSE_LABELS[cause]);
  return [origin, (tab !== "all" || !origin) && TAB_LABELS[tab], q && "from a search"].filter(Boolean).join(", ");
}

export const checkAll = defineAction({
  permission: "act",
  input: checkInput,
  handle: async (context, staff, input) =>
    cases.checkAll(context, staff, input, {
      title: titleOf(input.filter),
      filter: await queueFilter(context, staff, input.filter),
    }),
});

export const checkOrders = defineAction({
  permission: "act",
  input: form.extend({ perSecond, orderIds: z.array(id).min(1).max(PAGE_SIZE) }),
  handle: (context, staff, input) =>
    cases.checkAll(context, staff, input, {
      title: "Selected orders",
      filter: { tab: "all", orderIds: input.orderIds, userId: staff.id, now: context.engine.now() },
    }),
});

export const captureBooked = defineAction({
  permission: "act",
  input: form.extend({
    reason,
    orders: z
      .array(z.object({ id, version: z.int32().nonnegative() }))
      .min(1)
      .max(MOST_CAPTURED_AT_ONCE),
  }),
  handle: cases.captureBooked,
});

export const runPlan = defineAction({
  permission: "act",
  input: form.extend({
    id,
    reason,
    perSecond,
    groups: z.array(z.enum(PLAN_GROUPS)).min(1, "Tick at least one group").max(PLAN_GROUPS.length),
  }),
  handle: cases.runPlan,
});

export const steerBatch = defineAction({
  permission: "act",
  input: form.extend({ id, command: z.enum(["stop", "resume", "end"]) }),
  handle: cases.steer,
});
