import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Choice, TextField } from "@/components/ui/form/fields";
import { useLookUp } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Figure, Figures } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { CancellationQuote } from "@/lib/features/casework/action-checks";
import type { Repair } from "@/lib/orders/actions/repair";
import { formatMoney, type Money, toDecimal } from "@/lib/orders/money";
import { isOverThreshold } from "@/lib/orders/stakes";
import { readAmount } from "@/lib/orders/typed-amount";
import { ActionForm, type Session } from "./action-form";

/** The dialogs that show what money is at stake before they ask for anything. */

interface TypedRefund {
  field: ReactNode;
  amount: string;
  /** Null until what is typed is an amount. */
  money: Money | null;
  needsApproval: boolean;
}

function typedRefund({ seen, form }: Session, suggested: Money | null, hint: string): TypedRefund {
  const { currency } = seen.booking.price;
  const bound = form.bind("amount", suggested ? toDecimal(suggested) : "");
  const money = readAmount(bound.value, currency);
  return {
    field: <TextField label={`Amount to refund (${currency})`} hint={hint} inputMode="decimal" required {...bound} />,
    amount: bound.value,
    money,
    needsApproval: seen.needApproval.includes("refund") || (money?.amount ?? 0) > (seen.refundAlone ?? Infinity),
  };
}

function Refundable({ seen }: Session): ReactNode {
  const { payment } = seen.booking;
  return (
    <Figure
      label={seen.refundWaits ? "Refundable if we win the dispute" : "Still refundable"}
      note={seen.charged.amount > 0 && `of ${formatMoney(seen.charged)} charged`}
    >
      {formatMoney(payment.refundable)}
    </Figure>
  );
}

export function RefundForm({ session }: { session: Session }): ReactNode {
  const owed = session.seen.refundOwed.amount > 0 ? session.seen.refundOwed : null;
  const isShared = session.seen.payments.filter(({ status }) => status === "captured").length > 1;
  const hint = `It goes back the way that it was paid${isShared ? ", the latest payment first" : ""}.`;
  const { field, amount, money, needsApproval } = typedRefund(session, owed, hint);
  return (
    <ActionForm
      session={session}
      input={{ action: "refund", amount }}
      label={money ? `Refund ${formatMoney(money)}` : undefined}
      needsApproval={needsApproval}
    >
      <Figures className="auto-cols-fr grid-flow-col">
        <Refundable {...session} />
        {owed && <Figure label="Owed to the guest">{formatMoney(owed)}</Figure>}
      </Figures>
      {field}
    </ActionForm>
  );
}

interface Fee {
  quote: Extract<CancellationQuote, { ok: true }> | null;
  figure: ReactNode;
  trouble: ReactNode;
}

function useFee({ seen }: Session, supplierReference: string | null): Fee {
  const params = supplierReference ? { id: seen.booking.id, supplierReference } : null;
  const { data, error, isFetching, refetch } = useLookUp("cancellationQuote", params);
  const quote = data?.ok ? data : null;
  const why = data?.ok === false ? data.why : error && "The fee could not be fetched.";
  const note = quote?.fee ? "If it has risen, nothing is cancelled" : quote && "The supplier gives none beforehand";
  return {
    quote,
    figure: (
      <Figure label="Supplier's fee" note={note}>
        {quote?.fee ? formatMoney(quote.fee) : isFetching ? "Asking…" : "Not known"}
      </Figure>
    ),
    trouble: !quote && why && !isFetching && (
      <Notice tone="caution" role="status">
        {why}{" "}
        <button type="button" onClick={() => refetch()} className="font-semibold underline">
          Ask again
        </button>
      </Notice>
    ),
  };
}

function cancelLabel({ seen }: Session, refund: Money): string {
  if (refund.amount === 0) return "Cancel with no refund";
  return seen.refundWaits
    ? `Cancel, and owe ${formatMoney(refund)} if we win`
    : `Cancel and refund ${formatMoney(refund)}`;
}

export function CancelForm({ session }: { session: Session }): ReactNode {
  const { quote, figure, trouble } = useFee(session, session.seen.booking.supplierReference);
  const hint =
    session.seen.booking.balance.amount > 0
      ? "The suggestion is what the guest has paid, less their share of the fee. It may be 0."
      : "The suggestion is the price, in the share that the supplier gives back. It may be 0.";
  const { field, amount, money, needsApproval } = typedRefund(session, quote?.refund ?? null, hint);
  const maxFee = quote?.fee ?? undefined;
  if (session.seen.booking.settlement === "hotel")
    return (
      <ActionForm session={session} input={{ action: "cancel", amount: "0", maxFee }} ready={quote !== null}>
        <Figures className="grid-cols-1">{figure}</Figures>
        {trouble}
      </ActionForm>
    );
  return (
    <ActionForm
      session={session}
      input={{ action: "cancel", amount, maxFee }}
      label={money ? cancelLabel(session, money) : undefined}
      needsApproval={needsApproval}
      ready={quote !== null}
    >
      <Figures className="grid-cols-2">
        {figure}
        <Refundable {...session} />
      </Figures>
      {trouble}
      {field}
    </ActionForm>
  );
}

function feeWords(fee: Money): string {
  return fee.amount > 0 ? ` for ${formatMoney(fee)}` : " free of charge";
}

export function CancelExtraForm({ session }: { session: Session }): ReactNode {
  const { extraBooking, thresholds } = session.seen;
  const supplierReference = extraBooking?.supplierReference ?? null;
  const { quote, figure, trouble } = useFee(session, supplierReference);
  const fee = quote?.fee ?? undefined;
  const stake = fee ?? extraBooking?.cost;
  return (
    <ActionForm
      session={session}
      input={supplierReference ? { action: "cancel_extra", supplierReference, maxFee: fee } : null}
      label={fee && `Cancel ${supplierReference}${feeWords(fee)}`}
      needsApproval={stake !== undefined && isOverThreshold(stake, thresholds)}
      ready={quote !== null}
    >
      <Figures className="grid-cols-2">
        <Figure label="Booking">{supplierReference}</Figure>
        {figure}
      </Figures>
      {trouble}
    </ActionForm>
  );
}

const REPAIR_NOUNS = { refund: "Charge", cancel: "Booking", release: "Hold" };

function RepairLabel({ seen, repair }: Pick<Session, "seen"> & { repair: Repair }): ReactNode {
  const { id, step, amount, offer } = repair;
  const { payments = [], bookings = [] } = seen.watched ?? {};
  const record = [...payments, ...bookings].find((one) => one.id === id);
  const isExtra = record?.marks.some(({ cause }) => cause === "charged_twice" || cause === "booked_twice");
  return (
    <span className={`grid min-w-0 ${offer.available ? "" : "text-faint"}`}>
      <span>
        {REPAIR_NOUNS[step]} of {formatMoney(amount)} {isExtra && <Badge tone={TONES.caution}>Extra</Badge>}
      </span>
      <span className="wrap-anywhere text-faint text-xs">
        <span className="font-mono">{id}</span>
        {record && (
          <>
            , made <Time at={record.madeAt} />
          </>
        )}
        . {!offer.available && offer.why}
      </span>
    </span>
  );
}

export function RepairForm({ session }: { session: Session }): ReactNode {
  const { repairs, thresholds } = session.seen;
  const offered = repairs.flatMap(({ offer, ...repair }) => (offer.available ? [{ ...repair, ...offer }] : []));
  // The choice is kept with the form's key, so that a resend is the same request.
  const { value: id, onChange } = session.form.bind("recordId", repairs.length === 1 ? offered[0]?.id : "");
  const chosen = offered.find((repair) => repair.id === id);
  const isBooking = chosen?.step === "cancel";
  const { quote, figure, trouble } = useFee(session, isBooking ? chosen.id : null);
  const fee = (isBooking && quote?.fee) || undefined;
  return (
    <ActionForm
      session={session}
      input={chosen ? { action: "repair", recordId: chosen.id, maxFee: fee } : null}
      label={chosen ? chosen.label + (fee ? feeWords(fee) : "") : "Undo"}
      effect={
        chosen?.effect ??
        "It acts at the provider, on the one record that you choose. The shop's own system is not told."
      }
      needsApproval={chosen !== undefined && isOverThreshold(chosen.amount, thresholds)}
      ready={!isBooking || quote !== null}
    >
      <fieldset className="grid gap-2">
        <legend className="mb-1.5 font-medium">What to undo</legend>
        {repairs.map((repair) => (
          <Choice
            key={repair.id}
            type="radio"
            name="record"
            required
            value={repair.id}
            disabled={!repair.offer.available}
            checked={repair.id === chosen?.id}
            onChange={onChange}
          >
            <RepairLabel seen={session.seen} repair={repair} />
          </Choice>
        ))}
      </fieldset>
      {isBooking && <Figures className="grid-cols-1">{figure}</Figures>}
      {isBooking && trouble}
    </ActionForm>
  );
}

export function VoidForm({ session }: { session: Session }): ReactNode {
  const { hasRoom, booking, offers, thresholds, needApproval } = session.seen;
  const { data, isFetching, error } = useLookUp("voidQuote", hasRoom ? { id: booking.id } : null);
  if (!hasRoom) return <ActionForm session={session} input={{ action: "void" }} />;
  const fee = data?.fee;
  const amount = fee && `${data.isQuoted || fee.amount === 0 ? "" : "up to "}${formatMoney(fee)}`;
  const costs = fee !== undefined && fee.amount > 0;
  const note = costs ? "Our loss: the guest pays nothing" : fee && "If there turns out to be one, nothing is cancelled";
  return (
    <ActionForm
      session={session}
      input={{ action: "void", maxFee: fee }}
      label={costs && offers.void.available ? `${offers.void.label}, for a fee of ${amount}` : undefined}
      needsApproval={needApproval.includes("void") || (costs && isOverThreshold(fee, thresholds))}
      ready={fee !== undefined}
    >
      <Figures className="grid-cols-1">
        <Figure label={data?.isQuoted === false ? "Supplier's fee, by the rate's terms" : "Supplier's fee"} note={note}>
          {amount ?? (isFetching || !error ? "Asking…" : "It could not be fetched. Open this again.")}
        </Figure>
      </Figures>
    </ActionForm>
  );
}
