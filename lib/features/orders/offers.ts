import type { Offer } from "../../orders/actions/definition";
import type { Instruction } from "../../orders/actions/index";
import { definitionOf, offerFor, stakeOf } from "../../orders/actions/index";
import { type Repair, repairsOf } from "../../orders/actions/repair";
import { resolutionsFor } from "../../orders/actions/resolve";
import { mayUseNewKey } from "../../orders/actions/retry";
import { inPriceCurrency, isChargedBack, returned } from "../../orders/balance";
import type { DecisionContext } from "../../orders/change";
import { acceptable, dueToGuest } from "../../orders/differences";
import { extraBookings, liveBookings } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import type { Cause, Order, Resolution } from "../../orders/order";
import { cardOnFile } from "../../orders/payments/further";
import { may, type Staff } from "../../orders/roles";
import { isOverThreshold, type Thresholds } from "../../orders/stakes";
import { isResting } from "../../orders/states";
import { type DeskAction, PERMISSIONS } from "../casework/index";

/** All that the buttons and their dialogs need to know. The server decides again when a form is sent. */
export interface Choices {
  offers: Record<DeskAction, Offer>;
  /** Those that mean anything for this kind of order, whether or not they are on. */
  actions: DeskAction[];
  mayUseNewKey: boolean;
  /** Whatever amount they take. A Cancel goes by Refund. */
  needApproval: DeskAction[];
  thresholds: Thresholds;
  /** The most that one person can still refund. Null while nothing needs approval. */
  refundAlone: number | null;
  refundOwed: Money;
  /** No refund is sent until a dispute has been won. */
  refundWaits: boolean;
  extraBooking: { supplierReference: string; cost: Money } | null;
  /** What could be undone on a watched order. */
  repairs: Repair[];
  /** A Void would have a booking to cancel. */
  hasRoom: boolean;
  hasCardOnFile: boolean;
  /** The case that Accept answers. */
  acceptable: Cause | null;
  resolvable: { cause: Cause; resolutions: Resolution[]; atRisk: Money; override: boolean; needsApproval: boolean }[];
}

const REPAIRS = [{ action: "retry" }, { action: "void" }, { action: "confirm", supplierReference: "" }] as const;

function offersTo(staff: Staff, order: Order, context: DecisionContext): Choices["offers"] {
  const entries = Object.entries(PERMISSIONS).map(([action, permission]) => [
    action,
    may(staff.role, permission)
      ? offerFor(action as DeskAction, order, context)
      : { available: false, why: `The ${staff.role} role may not do this.` },
  ]);
  return Object.fromEntries(entries);
}

function applies(action: DeskAction, order: Order): boolean {
  const { appliesTo } = definitionOf(action);
  return appliesTo === "all" || (appliesTo === "watched") === (order.watch !== undefined);
}

/** `barred` says why nothing may be undone on a watched order, if so. */
export function choicesOf(
  staff: Staff,
  order: Order,
  context: DecisionContext,
  thresholds: Thresholds,
  barred: string | null = null,
): Choices {
  const offers = offersTo(staff, order, context);
  if (barred && offers.repair.available) offers.repair = { available: false, why: barred };
  const needsApproval = (instruction: Instruction): boolean => {
    const stake = stakeOf(instruction, order, context);
    return stake !== null && isOverThreshold(stake, thresholds);
  };
  const threshold = thresholds.find(({ currency }) => currency === order.terms.price.currency)?.amount ?? 0;
  const [extra] = extraBookings(order);
  const cause = acceptable(order)[0]?.cause ?? null;
  const accepting = cause ? [{ action: "accept", cause } as const] : [];
  const refunding = { action: "refund", amount: inPriceCurrency(order, 0) } as const;
  return {
    offers,
    actions: (Object.keys(offers) as DeskAction[]).filter((action) => applies(action, order)),
    mayUseNewKey: mayUseNewKey(order),
    needApproval: [...REPAIRS, ...accepting, refunding].filter(needsApproval).map(({ action }) => action),
    thresholds,
    refundAlone: thresholds.length > 0 ? Math.max(0, threshold - returned(order)) : null,
    refundOwed: dueToGuest(order),
    refundWaits: isChargedBack(order),
    extraBooking: extra ? { supplierReference: extra.supplierReference, cost: extra.cost } : null,
    repairs: repairsOf(order, context),
    hasRoom: liveBookings(order).length > 0 && !isResting(order.state) && !order.progress.amendment,
    hasCardOnFile: cardOnFile(order) !== null,
    acceptable: cause,
    resolvable: order.progress.cases.flatMap(({ cause, atRisk }) => {
      const resolutions = resolutionsFor(order, cause);
      const [resolution] = resolutions;
      if (!resolution) return [];
      const instruction = { action: "resolve", cause, resolution } as const;
      const override = stakeOf(instruction, order, context) !== null;
      return { cause, resolutions, atRisk, override, needsApproval: needsApproval(instruction) };
    }),
  };
}
