import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Identifier } from "@/components/ui/copy";
import { sentenceCase } from "@/components/ui/format";
import { Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { OrderPage } from "@/lib/features/orders/order-view";
import { formatMoney } from "@/lib/orders/money";
import type { Refund } from "@/lib/orders/order";
import { sentence } from "@/lib/orders/wording";

const STATUSES: Record<Refund["status"], [ToneName, string]> = {
  requested: ["caution", "Not yet accepted"],
  pending: ["info", "On its way"],
  succeeded: ["good", "Refunded"],
  failed: ["bad", "Failed"],
};

interface RefundRowProps {
  refund: Refund;
  all: Refund[];
  provider: string;
  /** The payment that it goes back to, where there are several. */
  source: string | undefined;
}

function RefundRow({ refund, all, provider, source }: RefundRowProps): ReactNode {
  const { id, amount, status, at, providerId, failure, external, replaces } = refund;
  const [tone, word] = STATUSES[status];
  const links = (verb: string, isLinked: (other: Refund) => boolean): ReactNode =>
    all.map(
      (other, index) =>
        isLinked(other) && (
          <a key={other.id} href={`#${other.id}`} className="link">
            {verb} refund {index + 1}
          </a>
        ),
    );
  return (
    <li id={id} className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2.5 target:bg-accent/8">
      <span className="text-faint">Refund {all.indexOf(refund) + 1}</span>
      <span className="min-w-16 text-right font-medium tabular-nums">{formatMoney(amount)}</span>
      <span className="md:w-28">
        <Badge tone={TONES[tone]}>{word}</Badge>
      </span>
      {providerId && <Identifier value={providerId} what="refund id" />}
      {source && <span className="text-soft">Of the {source.toLowerCase()}</span>}
      {failure && <span className="wrap-anywhere text-soft">{sentence(sentenceCase(failure))}</span>}
      {external && <span className="text-soft">Made in {provider}'s dashboard</span>}
      {links("Replaces", (other) => other.id === replaces)}
      {links("Replaced by", (other) => other.replaces === id)}
      <span className="ml-auto text-faint text-xs">
        {external ? "First seen" : "Asked"} <Time at={at} />
      </span>
    </li>
  );
}

export function Refunds({ refunds, refundWaits, booking, views, payments }: OrderPage): ReactNode {
  if (refunds.length === 0 || !views) return null;
  const { refundable } = booking.payment;
  const aside = refundWaits ? "No refund while the dispute is open" : `${formatMoney(refundable)} still refundable`;
  const sourceOf = ({ payment = booking.reference }: Refund): string | undefined =>
    payments.length > 1 ? payments.find(({ reference }) => reference === payment)?.name : undefined;
  return (
    <Panel title="Refunds" aside={aside} flush>
      <ol className="divide-y">
        {refunds.map((refund) => (
          <RefundRow
            key={refund.id}
            refund={refund}
            all={refunds}
            provider={views[1].party}
            source={sourceOf(refund)}
          />
        ))}
      </ol>
    </Panel>
  );
}
