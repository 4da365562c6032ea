import { isOverThreshold, refunded, stakeOf, type Thresholds } from "../../cases/approvals-rule";
import type { Circumstances } from "../../model/change";
import { extraBookings, refundOwed } from "../../model/knowledge";
import type { Money } from "../../model/money";
import { mayUseNewKey, type Offer, offerFor, resolutionsFor } from "../../model/offers";
import type { Cause, Instruction, Order, Resolution } from "../../model/order";
import { may, type Staff } from "../../model/roles";
import { type DeskAction, PERMISSIONS } from "./act";

/** All that the buttons and their dialogs need to know. The server decides again when a form is sent. */
export interface Choices {
  offers: Record<DeskAction, Offer>;
  mayUseNewKey: boolean;
  /** Of Retry, Void and Confirm. */
  needApproval: DeskAction[];
  /** The most that one person can still refund. Null while nothing needs approval. */
  refundAlone: number | null;
  refundOwed: Money;
  extraBooking: string | null;
  resolvable: { cause: Cause; resolutions: Resolution[]; atRisk: Money; override: boolean; needsApproval: boolean }[];
}

const REPAIRS = [{ action: "retry" }, { action: "void" }, { action: "confirm", supplierReference: "" }] as const;

function offersTo(staff: Staff, order: Order, circumstances: Circumstances): Choices["offers"] {
  const entries = Object.entries(PERMISSIONS).map(([action, permission]) => [
    action,
    may(staff.role, permission)
      ? offerFor(action as DeskAction, order, circumstances)
      : { available: false, why: `The ${staff.role} role may not do this.` },
  ]);
  return Object.fromEntries(entries);
}

export function choicesOf(staff: Staff, order: Order, circumstances: Circumstances, thresholds: Thresholds): Choices {
  const needsApproval = (instruction: Instruction): boolean => {
    const stake = stakeOf(instruction, order, circumstances);
    return stake !== null && isOverThreshold(stake, thresholds);
  };
  const threshold = thresholds.find(({ currency }) => currency === order.terms.price.currency)?.amount ?? 0;
  return {
    offers: offersTo(staff, order, circumstances),
    mayUseNewKey: mayUseNewKey(order),
    needApproval: REPAIRS.filter(needsApproval).map(({ action }) => action),
    refundAlone: thresholds.length > 0 ? Math.max(0, threshold - refunded(order).amount) : null,
    refundOwed: refundOwed(order),
    extraBooking: extraBookings(order)[0]?.supplierReference ?? null,
    resolvable: order.progress.cases.flatMap(({ cause, atRisk }) => {
      const resolutions = resolutionsFor(order, cause);
      const [resolution] = resolutions;
      if (!resolution) return [];
      const instruction = { action: "resolve", cause, resolution } as const;
      const override = stakeOf(instruction, order, circumstances) !== null;
      return { cause, resolutions, atRisk, override, needsApproval: needsApproval(instruction) };
    }),
  };
}
