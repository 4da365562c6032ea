import { repairsOf } from "../../../orders/actions/repair";
import { causeOfFault } from "../../../orders/differences";
import type { Cause } from "../../../orders/order";
import { findingOf } from "../../../orders/watch/faults";
import type { Watch } from "../../../orders/watch/watch";
import { providerLabel } from "../../../orders/wording";
import { type Advice, type Adviser, advise, byHand, resolving, type Situation } from "./advice";
import { remedyFor } from "./remedies";

/** For a watched order, whose faults are put right in the shop or at the provider. */

/** The advice for any other cause rests on our own checkout. */
const WATCHED_TOO: readonly Cause[] = ["escalated", "probable_duplicate", "engine_fault", "account_fault"];

export function watchedAdvice(situation: Situation, watch: Watch, mayRepair: boolean, usual?: Adviser): Advice[] {
  const { order, context, open } = situation;
  const { task, resolved } = order.progress;
  const fault = watch.faults.find((one) => causeOfFault(one.kind) === open.cause && !resolved.includes(findingOf(one)));
  if (task && (task.subject === open.finding || fault)) {
    const provider = providerLabel(task.provider ?? open.provider);
    if (task.subject !== open.finding || !open.needsPerson)
      return [
        advise(null, `${provider} has been asked to undo ${task.subject}. Change nothing there until that is settled.`),
      ];
    return [
      resolving(
        `Find out from ${provider} whether ${task.subject} was undone`,
        "Onceover could not finish undoing it. Closing the case stops the attempt.",
      ),
    ];
  }
  if (!fault) return WATCHED_TOO.includes(open.cause) ? (usual?.(situation) ?? []) : [byHand(situation)];
  const { title, steps, here } = remedyFor(watch, fault);
  const canUndo = repairsOf(order, context).some(({ id, offer }) => fault.records.includes(id) && offer.available);
  return [
    ...(here && mayRepair && canUndo ? [{ action: "repair" as const, title, why: here }] : []),
    {
      action: null,
      title,
      why: `${steps} The case closes by itself once Onceover sees that. If it was settled another way, record that with Resolve.`,
    },
  ];
}
