import { LIKENESS_WORDS } from "../../../orders/duplicates";
import { formatMoney, ifPriced } from "../../../orders/money";
import { isResting } from "../../../orders/states";
import { providerLabel, RESOLUTION_LABELS } from "../../../orders/wording";
import { type Advice, type Adviser, type Advisers, advise, resolving, type Situation } from "./advice";

/** For what a comparison, the search for duplicates or a colleague has raised. */

/** A look-up is newer than any list or statement, so it comes first. */
function checkingFirst(then: (situation: Situation) => Advice): Adviser {
  return (situation) => {
    const { order, context, open, supplier } = situation;
    const isUnasked = context.supplier.canFind && (order.seen.lookUpResult?.at ?? 0) < open.openedAt;
    const check = advise("check", `${supplier}'s own record of the booking may explain it.`);
    return [...(isUnasked ? [check] : []), then(situation)];
  };
}

const IF_SETTLED = `choose “${RESOLUTION_LABELS.handled_elsewhere}”`;

function duplicate({ order }: Situation): Advice[] {
  const { duplicateOf: original } = order.progress;
  const alike = original ? `The earlier order ${original.reference} has ${LIKENESS_WORDS[original.by]}. ` : "";
  const whom = original?.by === "client_reference" ? "partner" : "guest";
  const price = ifPriced(order.terms.price);
  const where = order.watch ? " Another checkout ran this one, so cancel it in that shop." : "";
  return [
    resolving(
      `Cancel this order${price ? ` of ${formatMoney(price)}` : ""}, or keep both`,
      `${alike}Ask the ${whom} whether they meant to book twice. If so, Resolve keeps both. If not, cancelling either order closes this case.${where}`,
      isResting(order.state) ? "cancel" : "void",
    ),
  ];
}

export const RAISED_ADVICE: Advisers = {
  missing_at_supplier: checkingFirst(({ supplier, atRisk }) =>
    resolving(
      `Ask ${supplier} whether the booking stands, with ${atRisk} at stake`,
      `Its list or statement lacks the booking. If it stands, ${IF_SETTLED}. If not, the guest needs another room or a refund.`,
    ),
  ),
  status_differs: checkingFirst(({ supplier, atRisk }) =>
    resolving(
      `Have ${supplier} correct the booking's status, or write off ${atRisk}`,
      `Its list or statement disagrees about whether the booking stands. If it corrects that, ${IF_SETTLED}.`,
    ),
  ),
  dates_differ: checkingFirst(({ supplier, atRisk }) =>
    resolving(
      `Have ${supplier} confirm the dates, with ${atRisk} at stake`,
      `Its list or statement has other dates than the order. If the order's dates stand, ${IF_SETTLED}.`,
    ),
  ),
  billed_twice: ({ supplier, atRisk }) => [
    resolving(
      `Ask ${supplier} to credit ${atRisk}, or write it off`,
      `It has billed this booking more than once. Once it agrees to a credit, ${IF_SETTLED}.`,
    ),
  ],
  amount_differs: ({ supplier, atRisk }) => [
    resolving(
      `Query ${atRisk} with ${supplier}, or write it off`,
      `Its bill is not what was agreed. Once it agrees to correct that, ${IF_SETTLED}.`,
    ),
  ],
  payment_differs: ({ open, atRisk }) => [
    resolving(
      `Put ${atRisk} right at ${providerLabel(open.provider)}, or write it off`,
      `Its record of the money is not the order's. Release or refund there whatever the guest does not owe, and ${IF_SETTLED}.`,
    ),
  ],
  escalated: () => [
    resolving(
      "Answer support",
      "Support asked for a person to look. Their note is below. Close this once they have their answer.",
    ),
  ],
  probable_duplicate: duplicate,
};
