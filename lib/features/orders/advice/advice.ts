import type { Action } from "../../../orders/actions/index";
import { resolutionsFor } from "../../../orders/actions/resolve";
import type { DecisionContext } from "../../../orders/change";
import { acceptable } from "../../../orders/differences";
import type { Cause, OpenCase, Order } from "../../../orders/order";
import { providerLabel, RESOLUTION_LABELS } from "../../../orders/wording";

export interface Advice {
  action: Action | null;
  /** The choice, with its amount. Without one, the action's offer words it. */
  title?: string;
  /** The other side of the choice, shown if it is on offer. */
  or?: Action;
  why: string;
  until?: number;
}

export interface Situation {
  order: Order;
  context: DecisionContext;
  open: OpenCase;
  /** These three are as people read them. */
  atRisk: string;
  supplier: string;
  payments: string;
}

/** Best first. The first that is on offer is recommended. */
export type Adviser = (situation: Situation) => Advice[];

export type Advisers = Partial<Record<Cause, Adviser>>;

export function advise(action: Exclude<Action, "resolve"> | null, why: string): Advice {
  return { action, why };
}

/** Resolve only records a decision, so the title must say which. */
export function resolving(title: string, why: string, or?: Action): Advice {
  return { action: "resolve", title, why, or };
}

export const AUTOMATIC = advise(
  null,
  "Onceover is still trying by itself, and this will need a person only if that fails.",
);

/** For a difference that no action here can put right. */
export function byHand({ order, open, atRisk }: Situation): Advice {
  const provider = providerLabel(open.provider) || "the provider";
  const isLoss = open.atRisk.amount > 0 && resolutionsFor(order, open.cause).includes("written_off");
  return resolving(
    `Have ${provider} correct its record${isLoss ? `, or write off ${atRisk}` : ""}`,
    `The timeline shows what ${provider} has. If it corrects that, choose “${RESOLUTION_LABELS.handled_elsewhere}”.`,
  );
}

const IN_TURN = advise(null, "This can be accepted once the order's other difference is settled.");

export function accepting(why: string, otherwise = byHand): Adviser {
  return (situation) => [
    advise("accept", why),
    ...(acceptable(situation.order, situation.open.cause).length > 0 ? [IN_TURN] : []),
    otherwise(situation),
  ];
}
