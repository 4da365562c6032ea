import type { RequestOf, SupplierBooking } from "../../orders/calls";
import { staysDiffer } from "../../orders/knowledge";
import { formatMoney, isWithin, sameMoney } from "../../orders/money";
import type { List, ReadPage } from "../contract";
import { checkEmptyList, checkPaging, periodOf, rowIn } from "./lists";
import type { Check } from "./run";
import type { SupplierTrial } from "./supplier-trial";
import { insist, need, newReference, outcomeText, succeeded } from "./trial";

/** What the engine relies on, in the order of one booking's life. */

const NEW_HOLDER = { firstName: "Changed", lastName: "Name" };

async function onlyBooking(trial: SupplierTrial): Promise<SupplierBooking> {
  const [found, ...more] = await trial.find(trial.reference);
  insist(found && more.length === 0, `The look-up shows ${found ? more.length + 1 : "no"} bookings.`);
  return found;
}

async function showsAs(trial: SupplierTrial, status: SupplierBooking["status"]): Promise<void> {
  const found = await onlyBooking(trial);
  insist(found.status === status, `The look-up shows the booking as ${found.status}.`);
}

async function showsNothing(trial: SupplierTrial, reference: string): Promise<void> {
  insist((await trial.find(reference)).length === 0, `The look-up shows a booking under ${reference}.`);
}

function isListed(trial: SupplierTrial, firstPage: () => ReadPage<SupplierBooking>): Promise<void> {
  const { supplierReference } = trial.booked();
  return trial.withinWindow(async () => {
    const row = await rowIn(trial, firstPage(), (one) => one.supplierReference === supplierReference);
    insist(row, "The list leaves it out.");
    insist(row.reference === trial.reference, "Its row does not bear our reference.");
  });
}

function listOf(trial: SupplierTrial): List<SupplierBooking> {
  const list = need(trial.provider.list, "It has no list.");
  trial.booked();
  return list;
}

function renaming(trial: SupplierTrial): RequestOf<"modify"> {
  const changes = { holder: NEW_HOLDER };
  const problem = trial.provider.changeProblem?.(changes);
  need(!problem, problem ?? "");
  const booking = trial.booked();
  return { ...trial.accessTo(booking), cost: booking.cost, maxCost: trial.options.maxCost, changes };
}

export const SUPPLIER_CHECKS: Check<SupplierTrial>[] = [
  {
    name: "prices the rate within maxCost",
    async run(trial): Promise<void> {
      const quote = await trial.priceWithinLimit();
      insist(quote.rateIds.length === 1, "There must be one rate id for each room.");
      trial.quote = quote;
      need(quote.stay || !sameMoney(quote.cost, trial.options.maxCost), "It gives no price, and offers maxCost.");
    },
  },
  {
    name: "books the stay at the cost that it priced",
    async run(trial): Promise<void> {
      const quote = trial.priced();
      const booking = succeeded(await trial.book(quote, trial.reference));
      trial.booking = booking;
      insist(booking.status === "confirmed", `The booking is ${booking.status}.`);
      insist(sameMoney(booking.cost, quote.cost), `The booking costs ${formatMoney(booking.cost)}.`);
      insist(!staysDiffer(booking.stay, quote.stay), "The booking is for another stay.");
    },
  },
  {
    name: "gives the same booking for the same key",
    async run(trial): Promise<void> {
      need(trial.provider.replayMs, "It is assumed not to deduplicate.");
      const booking = trial.booked();
      const { supplierReference } = succeeded(await trial.book(trial.priced(), trial.reference));
      insist(supplierReference === booking.supplierReference, `It booked again, as ${supplierReference}.`);
    },
  },
  {
    name: "refuses a rate that does not exist",
    async run(trial): Promise<void> {
      trial.booked();
      const priced = await trial.price(trial.options.unknownRateId ?? "no-such-rate");
      const answer = priced.outcome === "succeeded" ? await trial.book(priced.value, newReference()) : priced;
      insist(answer.outcome === "refused", outcomeText(answer));
    },
  },
  {
    name: "finds the booking by our reference alone",
    run: (trial) =>
      trial.withinWindow(async () => {
        const booking = trial.booked();
        const found = await onlyBooking(trial);
        insist(found.supplierReference === booking.supplierReference, `It is shown as ${found.supplierReference}.`);
        insist(found.reference === trial.reference, "It does not bear our reference.");
        insist(found.status === "confirmed", `It is shown as ${found.status}.`);
        insist(sameMoney(found.cost, booking.cost), `It is shown as costing ${formatMoney(found.cost)}.`);
        insist(!staysDiffer(found.stay, booking.stay), "It is shown with another stay.");
      }),
  },
  {
    name: "finds nothing under another reference, however similar",
    async run(trial): Promise<void> {
      trial.booked();
      await showsNothing(trial, trial.reference.slice(0, -1));
    },
  },
  {
    name: "sends no booking after its send-by time",
    async run(trial): Promise<void> {
      trial.booked();
      const reference = newReference();
      const answer = await trial.book(trial.priced(), reference, { maySend: false });
      insist(answer.outcome === "unsent", outcomeText(answer));
      await showsNothing(trial, reference);
    },
  },
  {
    name: "finds the booking by the supplier's reference",
    async run(trial): Promise<void> {
      const { supplierReference } = trial.booked();
      const [found] = await trial.find(newReference(), supplierReference);
      insist(found?.supplierReference === supplierReference, "The look-up does not show it.");
      insist(found.reference === trial.reference, "It does not bear the reference that it was booked under.");
    },
  },
  {
    name: "lists the booking",
    async run(trial): Promise<void> {
      const list = listOf(trial);
      await isListed(trial, () => list(periodOf(trial)));
    },
  },
  {
    name: "lists the booking by its check-in",
    async run(trial): Promise<void> {
      const list = need(trial.provider.listByCheckIn, "It has no such list.");
      const day = need(trial.booked().stay?.checkIn, "The booking's dates are not known.");
      await isListed(trial, () => list({ from: day, to: day }));
    },
  },
  {
    name: "gives an empty list for a time with no bookings",
    run: async (trial) => checkEmptyList(trial, listOf(trial)),
  },
  {
    name: "pages its list without a gap or a repeat",
    run: async (trial) => checkPaging(trial, listOf(trial), (row) => row.supplierReference),
  },
  {
    name: "quotes a change",
    async run(trial): Promise<string> {
      const quote = await trial.call("quote_modification", renaming(trial));
      need(quote.outcome !== "refused" || quote.reason !== "no_quote", "It gives no quote.");
      return `The booking would cost ${formatMoney(succeeded(quote).cost)}.`;
    },
  },
  {
    name: "changes the lead guest's name",
    async run(trial): Promise<void> {
      const changed = succeeded(await trial.call("modify", renaming(trial)));
      insist(changed.supplierReference === trial.booked().supplierReference, `It became ${changed.supplierReference}.`);
      if (!trial.has("find")) return;
      await trial.withinWindow(async () => {
        const { holder = NEW_HOLDER } = await onlyBooking(trial);
        insist(holder.firstName.toUpperCase() === NEW_HOLDER.firstName.toUpperCase(), "The old name is still shown.");
      });
    },
  },
  {
    name: "leaves the booking standing when asked for the fee",
    async run(trial): Promise<void> {
      const { cost } = trial.booked();
      const quote = await trial.call("quote_cancellation", trial.accessTo(trial.booked()));
      need(quote.outcome !== "refused" || quote.reason !== "no_quote", "It quotes no fee.");
      const { fee } = succeeded(quote);
      insist(isWithin(fee, cost), `The fee is ${formatMoney(fee)}, for a booking of ${formatMoney(cost)}.`);
      await showsAs(trial, "confirmed");
    },
  },
  {
    name: "cancels the booking, and still finds it",
    async run(trial): Promise<void> {
      await trial.cancelWhole(trial.booked());
      if (trial.has("find")) await trial.withinWindow(() => showsAs(trial, "cancelled"));
    },
  },
  {
    name: "bills the fee that it quoted",
    async run(trial): Promise<string> {
      const { fee } = trial.recall("quote_cancellation").value;
      const { cost, feeUnknown } = trial.recall("cancel").value;
      need(!feeUnknown, "It does not say what it bills.");
      insist(sameMoney(fee, cost), `It quoted ${formatMoney(fee)}, and bills ${formatMoney(cost)}.`);
      return fee.amount > 0
        ? `The fee is ${formatMoney(fee)}.`
        : "The fee is zero. To try more, use a rate that has one.";
    },
  },
  {
    name: "does not refuse to cancel what is already cancelled",
    async run(trial): Promise<void> {
      trial.recall("cancel");
      const again = await trial.cancel(trial.booked());
      insist(again.outcome !== "refused", "It was refused, which would mean that the booking stands.");
      need(again.outcome === "succeeded", outcomeText(again));
    },
  },
];
