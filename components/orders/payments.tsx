import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Identifier } from "@/components/ui/copy";
import { Panel } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { OrderPage } from "@/lib/features/orders/order-view";
import type { PaymentLine } from "@/lib/features/orders/payment-lines";
import type { Booking } from "@/lib/orders/booking-view";
import { formatMoney } from "@/lib/orders/money";
import { sentence } from "@/lib/orders/wording";
import { PaymentLink } from "./payment-link";

const ROW = "flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2.5";
const NAME = "text-faint md:w-32";
const AMOUNT = "min-w-16 text-right font-medium tabular-nums";

const STATUS_TONES: Partial<Record<PaymentLine["status"], ToneName>> = {
  captured: "good",
  held: "info",
  authenticating: "info",
  none: "neutral",
};

function PaymentRow({
  name,
  amount,
  status,
  word,
  id,
  failure,
  refunded,
  at,
  link,
}: PaymentLine & { link: ReactNode }): ReactNode {
  return (
    <li className={ROW}>
      <span className={NAME}>{name}</span>
      <span className={AMOUNT}>{formatMoney(amount)}</span>
      <span className="md:min-w-28">
        <Badge tone={TONES[STATUS_TONES[status] ?? "caution"]}>{word}</Badge>
      </span>
      {id && <Identifier value={id} what="payment id" />}
      {link}
      {refunded.amount > 0 && <span className="text-soft">{formatMoney(refunded)} of it in refunds</span>}
      {failure && <span className="wrap-anywhere text-soft">{sentence(failure)}</span>}
      <Time at={at} className="ml-auto text-faint text-xs" />
    </li>
  );
}

function BalanceRow({ balance, balanceDueAt, balanceNextTryAt, state }: Booking): ReactNode {
  const now = useNow();
  const dueAt = state !== "cancelled" && balanceDueAt ? Date.parse(balanceDueAt) : null;
  const tryAt = balanceNextTryAt ? Date.parse(balanceNextTryAt) : null;
  const isAhead = dueAt !== null && dueAt > now;
  return (
    <li className={ROW}>
      <span className={NAME}>Still to pay</span>
      <span className={AMOUNT}>{formatMoney(balance)}</span>
      <span className="md:min-w-28">
        <Badge tone={isAhead ? TONES.neutral : TONES.caution}>{isAhead ? "Not due yet" : "Due"}</Badge>
      </span>
      <span className="text-soft">
        {dueAt !== null && (
          <>
            {isAhead ? "Due" : "Fell due"} <Time at={dueAt} />.{" "}
          </>
        )}
        {tryAt === null ? (
          "No automatic charge is planned."
        ) : tryAt === dueAt ? (
          "It is charged by itself from then."
        ) : (
          <>
            Next try <Time at={tryAt} />.
          </>
        )}
      </span>
    </li>
  );
}

/** One payment of the whole price needs no list. */
export function Payments({ payments, paymentLinks, booking }: OrderPage): ReactNode {
  if (payments.length < 2 && !booking.deposit) return null;
  return (
    <Panel title="Payments" aside={`The price is ${formatMoney(booking.price)}`} flush>
      <ol className="divide-y">
        {payments.map((payment) => (
          <PaymentRow
            key={payment.reference}
            {...payment}
            link={<PaymentLink links={paymentLinks} id={payment.id} />}
          />
        ))}
        {booking.balance.amount > 0 && <BalanceRow {...booking} />}
      </ol>
    </Panel>
  );
}
