import type { ReactNode } from "react";
import { TextField } from "@/components/form/fields";
import { useLookUp } from "@/components/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Figure, Figures } from "@/components/ui/page";
import { formatMoney, type Money, toDecimal } from "@/lib/model/money";
import { readAmount } from "@/lib/model/typed-amount";
import type { CancellationQuote } from "@/lib/runtime/desk/action-checks";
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
    needsApproval: seen.refundAlone !== null && (money?.amount ?? 0) > seen.refundAlone,
  };
}

function Refundable({ seen }: Session): ReactNode {
  const { payment, price } = seen.booking;
  return (
    <Figure label="Still refundable" note={payment.status === "captured" && `of ${formatMoney(price)} charged`}>
      {formatMoney(payment.refundable)}
    </Figure>
  );
}

export function RefundForm({ session }: { session: Session }): ReactNode {
  const owed = session.seen.refundOwed.amount > 0 ? session.seen.refundOwed : null;
  const hint = owed ? "It will be linked to the refund that failed." : "It goes back the way that it was paid.";
  const { field, amount, money, needsApproval } = typedRefund(session, owed, hint);
  return (
    <ActionForm
      session={session}
      input={{ amount }}
      label={money ? `Refund ${formatMoney(money)}` : undefined}
      needsApproval={needsApproval}
    >
      <Figures className="auto-cols-fr grid-flow-col">
        <Refundable {...session} />
        {owed && <Figure label="Owed after a failed refund">{formatMoney(owed)}</Figure>}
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
  const note = quote?.fee ? "If it has risen, nothing is cancelled" : quote && "The supplier says only afterwards";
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

export function CancelForm({ session }: { session: Session }): ReactNode {
  const { quote, figure, trouble } = useFee(session, session.seen.booking.supplierReference);
  const hint = "The suggestion is the price, in the share that the supplier gives back. It may be 0.";
  const { field, amount, money, needsApproval } = typedRefund(session, quote?.refund ?? null, hint);
  const label = money && (money.amount > 0 ? `Cancel and refund ${formatMoney(money)}` : "Cancel with no refund");
  return (
    <ActionForm
      session={session}
      input={{ amount, maxFee: quote?.fee ?? undefined }}
      label={label ?? undefined}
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

export function CancelExtraForm({ session }: { session: Session }): ReactNode {
  const supplierReference = session.seen.extraBooking;
  const { quote, figure, trouble } = useFee(session, supplierReference);
  const fee = quote?.fee ?? undefined;
  return (
    <ActionForm
      session={session}
      input={{ supplierReference, maxFee: fee }}
      label={fee && `Cancel ${supplierReference} ${fee.amount > 0 ? `for ${formatMoney(fee)}` : "free of charge"}`}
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
