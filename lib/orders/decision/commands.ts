import { done, refused } from "../actions/definition";
import { definitionOf, offerFor } from "../actions/index";
import { disputesOf } from "../balance";
import type { Fact } from "../change";
import { changesIn, differences, disputeText, pendingFeeText } from "../differences";
import { isCaptured } from "../knowledge";
import { formatMoney } from "../money";
import type { Command, CommandResult, Order, RunningCommand } from "../order";
import { furtherPayments } from "../payments/payments";
import type { Actor } from "../roles";
import { verdict } from "../verdict";
import { ACTION_LABELS, STEP_LABELS, sentence, spanText } from "../wording";
import type { Draft, Move } from "./draft";
import { lookUp } from "./look-ups";

/** A person's command is saved on the order, so whichever process holds the order carries it out. */

type CommandFact = Extract<Fact, { type: "command" }>;

function nameOf(actor: Actor): string {
  return actor.type === "system" ? "Onceover" : actor.name;
}

function whoChanged({ progress }: Order, now: number): string {
  const last = progress.lastAction;
  return last ? ` ${last.by} chose ${ACTION_LABELS[last.action]} ${spanText(now - last.at)} ago.` : "";
}

function objectionTo(draft: Draft, { command, seenVersion }: CommandFact): CommandResult | null {
  const { order, now, context } = draft;
  const running = order.progress.command;
  if (command.action !== "check" && seenVersion !== undefined && seenVersion !== order.version) {
    const message = `Nothing was done, because the order changed after you opened it.${whoChanged(order, now)}`;
    return { ok: false, code: "stale", message: `${message} ${verdict(order, context)}` };
  }
  // Every action checks first, so it can take the place of a check.
  if (running && (running.action !== "check" || command.action === "check")) {
    return {
      ok: false,
      code: "busy",
      message: `${nameOf(running.actor)} chose ${ACTION_LABELS[running.action]}, which is still running.`,
    };
  }
  const offer = offerFor(command.action, order, context);
  return offer.available ? null : { ok: false, code: "not_allowed", message: offer.why };
}

/** Saves the command, or returns why it is refused. */
export function admitCommand(draft: Draft, fact: CommandFact): CommandResult | null {
  const { command, reason } = fact;
  const { actor, keyId, action, approvedBy } = command;
  const rejection = objectionTo(draft, fact);
  if (rejection) {
    const text = [rejection.message, reason && `Reason given: ${reason}`].filter(Boolean).join("\n");
    draft.record({ kind: "refusal", actor, keyId, facts: { action, code: rejection.code }, text });
    return rejection;
  }
  draft.record({
    kind: "action",
    actor,
    keyId,
    facts: { action, ...definitionOf(action).facts?.(command), ...(approvedBy ? { approvedBy } : null) },
    text: textOf(command, reason),
  });
  draft.progress.command = { ...command, at: draft.now, acting: false, known: [...newsOf(draft.order).keys()] };
  if (action !== "check") {
    const count = (draft.progress.lastAction?.count ?? 0) + 1;
    draft.progress.lastAction = { action, by: nameOf(actor), at: draft.now, count };
  }
  draft.forgetFreshness();
  return null;
}

/** A reference that a person gave can hold anything, so it goes with the reason, which can be erased. */
function textOf(command: Command, reason: string | undefined): string {
  const given = "supplierReference" in command && `Supplier's reference: ${command.supplierReference}`;
  return [reason, given].filter(Boolean).join("\n");
}

/** Asks both providers, waits out any call that may still be running, then acts. Null once there is nothing to do. */
export function runCommand(draft: Draft): Move | null {
  const { progress, now } = draft;
  const { command, task } = progress;
  if (!command || command.acting) return null;
  const looking = lookUp(draft, "payment") ?? lookUp(draft, "booking");
  if (looking) return looking;

  const { action } = command;
  const definition = definitionOf(action);
  if (task?.unknownOutcome && now < task.unknownOutcome.quietAt && !definition.needsNoWait?.(draft, command))
    return draft.waitUntil(task.unknownOutcome.quietAt);

  const asking = definition.prepare?.(draft, command);
  if (asking) return asking;

  command.acting = true;
  const result = stopForNews(draft, command) ?? definition.perform(draft, command);
  if (result) command.result = result;
  if (result && !result.ok)
    draft.record({ kind: "refusal", facts: { action, code: result.code }, text: result.message });
  return "again";
}

/** Called when the order has gone as far as it can for now. */
export function finishCommand(draft: Draft): { keyId: string; result: CommandResult } | null {
  const { order, progress, context } = draft;
  const { command } = progress;
  if (!command?.acting) return null;
  progress.command = null;
  const failure = draft.amended?.failure;
  const own = command.result ?? (failure ? { ok: false, code: "refused" as const, message: failure.detail } : null);
  const result = own ?? outcomeOf(order, command);
  const message = [result.message, verdict(order, context)].filter(Boolean).join(" ");
  const version = own?.code === "refused" && !stopForNews(draft, command) ? order.version : undefined;
  return { keyId: command.keyId, result: { ...result, message, version } };
}

/** What came of a command that was carried out. The verdict follows these words, and says where that leaves things. */
function outcomeOf(order: Order, command: RunningCommand): CommandResult {
  const definition = definitionOf(command.action);
  const label = ACTION_LABELS[command.action];
  const { task } = order.progress;
  const failure = definition.failure?.(order, command);
  if (failure) return { ok: false, code: "failed", message: failure };
  if (task && !definition.ownsTask) return { ok: false, code: "in_progress", message: "" };
  if (task?.refusal && !task.unknownOutcome) {
    const attempt = `the attempt to ${STEP_LABELS[task.step].toLowerCase()}`;
    const message = `${label} did not succeed: ${attempt} was refused. ${sentence(task.refusal.detail)}`;
    return { ok: false, code: "failed", message };
  }
  if (task) return { ok: false, code: "in_progress", message: `${label} has not settled it yet.` };
  return definition.isUnmet?.(order, command) ? refused(`${label} did not succeed.`) : done("");
}

/** A person decides on what their page showed. If the action's own look-ups find more, they must decide again. */
function stopForNews({ order }: Draft, { action, known }: RunningCommand): CommandResult | null {
  if (!known || !definitionOf(action).stopsForNews) return null;
  const news = new Set([...newsOf(order)].flatMap(([name, text]) => (known.includes(name) ? [] : text)));
  if (news.size === 0) return null;
  return {
    ok: false,
    code: "refused",
    message: `Nothing was done, because the check found news. ${[...news].join(" ")}`,
  };
}

/** All that could change a person's mind about the money or the room, each under a name that changes with it. */
function newsOf(order: Order): Map<string, string> {
  const { agreed, seen, progress } = order;
  const { booking: wanted } = agreed;
  const unadopted = progress.task?.step === "book" ? seen.others.filter(({ status }) => status !== "cancelled") : [];
  const fee = pendingFeeText(order);
  return new Map([
    ...progress.refunds
      .filter(({ external, status }) => external && status !== "failed")
      .map(({ id, amount }) => [id, `A refund of ${formatMoney(amount)} was made outside Onceover.`] as const),
    ...progress.refunds
      .filter(({ byPartner, status }) => byPartner && status !== "failed")
      .map(({ id, amount }) => [id, `The partner has refunded ${formatMoney(amount)}.`] as const),
    ...furtherPayments(order)
      .filter(isCaptured)
      .map(({ reference, amount }) => [reference, `A further ${formatMoney(amount)} has been charged.`] as const),
    ...disputesOf(order).map((dispute) => [`${dispute.finding}:${dispute.status}`, disputeText(dispute)] as const),
    ...unadopted.flatMap((booking) =>
      (wanted ? changesIn(order, wanted, booking) : []).map(
        ({ field, value, text }) => [`${field}:${value}`, text] as const,
      ),
    ),
    ...differences(order).map(({ finding, text }) => [finding, text] as const),
    ...(fee ? [[fee, fee] as const] : []),
  ]);
}
