import { hash } from "node:crypto";
import type { StaffAction } from "../../engine/engine";
import { loadOrder } from "../../engine/store/orders";
import type { Instruction } from "../../orders/actions/index";
import { definitionOf, isOverride, offerFor, stakeOf } from "../../orders/actions/index";
import { objectionToChange } from "../../orders/actions/modify";
import { rejectExcessRefund } from "../../orders/actions/refund";
import { resolutionsFor } from "../../orders/actions/resolve";
import type { DecisionContext } from "../../orders/change";
import { toBase32 } from "../../orders/ids";
import { ownOrderIdsIn } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import type { CommandResult, Order } from "../../orders/order";
import { ProblemError } from "../../orders/problems";
import { isOverThreshold, refundIn } from "../../orders/stakes";
import { orderKey } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import { loadThresholds, waitingApprovals } from "../approvals/index";
import type { EngineContext } from "../context";
import { claim } from "../queue/index";
import { loadWatching, matchOne } from "../watch/index";
import { recordOnce } from "./notes";
import { bookingTaken, claimBooking, claimOf, releaseBooking } from "./taken-booking";

export type Request = Omit<StaffAction, "approvedBy">;

export interface Performed extends Omit<CommandResult, "code"> {
  code: CommandResult["code"] | "awaiting_approval";
  replayed: boolean;
}

const AWAITING = {
  ok: false,
  code: "awaiting_approval",
  message:
    "A second person must approve this. Nothing is done until then, and the request lapses if the order changes.",
} as const;

const OVER = {
  ok: false,
  code: "stale",
  message: "This form asked for approval, and that request has since been decided or has lapsed.",
} as const;

/**
 * The one gate through which buttons and batches act. The caller has checked the role. A repeat of `key` gives the
 * first result. Anything but Check now, Retry and Void must say which version the person saw.
 */
export async function perform(context: EngineContext, request: Request): Promise<Performed> {
  const { db, engine } = context;
  const { orderId, instruction, seenVersion } = request;
  if (instruction.action === "check") {
    // A check would otherwise wait behind the call of a process that is gone, for as long as no worker runs.
    if ((await loadOrder(db, orderId))?.progress.pendingCall) await engine.advance(orderId);
    return engine.act(request);
  }
  const [order, thresholds, asked] = await Promise.all([
    loadOrder(db, orderId),
    loadThresholds(db),
    db.prisma.approval.findUnique({ where: { id: approvalId(request) } }),
  ]);
  if (!order) throw new ProblemError("not_found", "There is no such order.");
  if (asked) return { ...(asked.closedAt || asked.version !== order.version ? OVER : AWAITING), replayed: true };
  demandVersion(order, request);
  // The engine replays this or refuses it as stale, and either way does nothing new.
  if (seenVersion !== undefined && seenVersion < order.version) return engine.act(request);

  await claim(db, orderId, request.staff);
  const decisionContext = engine.contextOf(order);
  // Refused here, a slip of the hand leaves the order's version, and so every form, request and snooze, as it was.
  const slip =
    excessRefund(order, instruction, decisionContext) ??
    (await bookingTaken(db, order, instruction)) ??
    (await repairsBarred(db, instruction));
  if (slip && !(await wasSent(db, request))) return turnDown(context, request, slip);
  const stake = stakeOf(instruction, order, decisionContext);
  const noOverride = request.noOverride || !isOverride(instruction.action, order, decisionContext);
  // The engine will refuse an override that the caller has ruled out, so there is nothing to approve.
  const ruledOut = request.noOverride && instruction.action === "retry";
  if (stake && isOverThreshold(stake, thresholds) && !ruledOut && !(await wasSent(db, request))) {
    return askForApproval(context, request, order, stake);
  }
  return carryOut(context, order, { ...request, noOverride });
}

/** Hands the action to the engine. Of Confirms that give one number to several orders, only one gets there. */
export async function carryOut(context: EngineContext, order: Order, action: StaffAction): Promise<Performed> {
  const { db, engine } = context;
  const { instruction, key, seenVersion = order.version } = action;
  const act = async (): Promise<Performed> => {
    const result = await engine.act(action);
    // A case that the action has itself brought about is its person's too.
    if (!result.ok && !result.replayed && result.code !== "stale") await claim(db, order.id, action.staff);
    return result;
  };
  // An approval can be given after an admin has taken the permission back.
  const barred = await repairsBarred(db, instruction);
  if (barred && !(await wasSent(db, action))) return turnDown(context, action, barred);
  // No look-up covers a twin that our own checkout made, so that is read again from its order.
  if (instruction.action === "repair" && order.watch?.number && ownOrderIdsIn(order).length > 0)
    await matchOne(context, orderKey(order.watch.number));
  if (instruction.action !== "confirm") return act();
  const typed = instruction.supplierReference;
  const claimed = claimOf(order, typed, key, seenVersion);
  // In this order, because a rival's claim lapses in the commit that gives it the booking.
  const taken = (await claimBooking(context, claimed, typed)) ?? (await bookingTaken(db, order, instruction));
  const isRefused = taken !== null && !(await wasSent(db, action));
  const result = await (isRefused ? turnDown(context, action, taken) : act());
  await releaseBooking(db, claimed);
  return result;
}

const REPAIRS_BARRED = "An admin has not allowed staff to change what another checkout made.";

export async function repairsBarred(db: Database, { action }: Pick<Instruction, "action">): Promise<string | null> {
  return action === "repair" && !(await loadWatching(db))?.mayRepair ? REPAIRS_BARRED : null;
}

/** The rule is applied to the order as it is read here, so the engine must not act on a later one. */
function demandVersion(order: Order, { instruction, seenVersion }: Request): void {
  if (seenVersion === undefined ? definitionOf(instruction.action).versionOptional : seenVersion <= order.version)
    return;
  throw new ProblemError("invalid_request", "The form names no version that the order has had. Reload the page.");
}

export function approvalId({
  staff,
  orderId,
  key,
}: Pick<Request, "orderId" | "key"> & { staff: { id: string } }): string {
  return `apr_${toBase32(hash("sha256", JSON.stringify([staff.id, orderId, key]), "buffer").subarray(0, 24))}`;
}

async function wasSent({ prisma }: Database, { key, staff, orderId, instruction }: Request): Promise<boolean> {
  const where = { key, scope: staff.id, route: `POST /orders/${orderId}/${instruction.action}` };
  return (await prisma.idempotencyKey.count({ where })) > 0;
}

/** Why it is not worth a second person's time. */
async function objectionTo({ db, engine }: EngineContext, request: Request, order: Order): Promise<string | null> {
  const { instruction } = request;
  const offer = offerFor(instruction.action, order, engine.contextOf(order));
  if (!offer.available) return offer.why;
  if (instruction.action === "resolve" && !resolutionsFor(order, instruction.cause).includes(instruction.resolution))
    return "This case cannot be resolved that way.";
  const problem = instruction.action === "modify" && objectionToChange(order, instruction);
  if (problem) return problem;
  const same = (await waitingApprovals(db, [order.id])).find(
    (one) => one.instruction.action === instruction.action && one.id !== approvalId(request),
  );
  return same ? `${same.requester.name} has already asked for this, and it is waiting for approval.` : null;
}

function excessRefund(order: Order, instruction: Instruction, decisionContext: DecisionContext): string | null {
  const rejection = rejectExcessRefund(order, refundIn(instruction));
  return rejection && offerFor(instruction.action, order, decisionContext).available ? rejection.message : null;
}

async function turnDown({ engine }: EngineContext, request: Request, message: string): Promise<Performed> {
  const { orderId, staff: actor, instruction } = request;
  const entry = { kind: "refusal", actor, facts: { action: instruction.action, code: "not_allowed" }, text: message };
  await engine.tell(orderId, { type: "remark", entry });
  return { ok: false, code: "not_allowed", message, replayed: false };
}

async function askForApproval(
  context: EngineContext,
  request: Request,
  order: Order,
  stake: Money,
): Promise<Performed> {
  const { db, engine } = context;
  const { orderId, staff: actor, instruction, reason } = request;
  const { action } = instruction;
  const objection = await objectionTo(context, request, order);
  if (objection) return turnDown(context, request, objection);
  const id = approvalId(request);
  const entry = { kind: "approval_requested", actor, facts: { approval: id, action, ...stake }, text: reason };
  // History comes first, so nothing can be approved that it does not show. A resend finishes what a crash cut short.
  const replayed = await recordOnce(
    engine,
    request,
    "approvals",
    { ...instruction, reason },
    { type: "remark", entry },
  );
  const data = { id, orderId, version: order.version, requesterId: actor.id, ...stake };
  await db.prisma.approval.createMany({
    data: { ...data, instruction: instruction as Prisma.InputJsonObject, requestedAt: new Date(engine.now()) },
    skipDuplicates: true,
  });
  return { ...AWAITING, replayed: replayed };
}
