"use client";

import { Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { decideLink } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { Identifier } from "@/components/ui/copy";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatCount, formatMoment, formatStay, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Empty, Facts, PageHeading } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Suggestion } from "@/lib/features/watch/suggestions";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel, spanText } from "@/lib/orders/wording";
import { DecidedLinks } from "./decided-links";
import { WatchTabs } from "./watch-tabs";
import { STATUS_LABELS } from "./wording";

type Decision = Suggestion & { isRight: boolean };

function whySuggested({ record, order: { shop } }: Suggestion): string {
  const isPayment = record.kind === "payment";
  // A supplier's list can give a booking's day alone.
  const apart =
    isPayment && shop.createdAt
      ? `${spanText(Math.abs(record.madeAt - shop.createdAt))} apart`
      : "at about the same time";
  return `The same ${isPayment ? "amount" : "dates"}, made ${apart}. The order has no ${record.kind} that stands, and nothing else fits either of them as well.`;
}

function Sides({ record, order }: Suggestion): ReactNode {
  const { amount, cost, status, checkIn, checkOut, createdAt } = order.shop;
  const isPayment = record.kind === "payment";
  const recordFacts = {
    Id: <Identifier value={record.id} what={`${record.kind} id`} />,
    [isPayment ? "Amount" : "Cost"]: `${formatMoney(record.amount)}, ${STATUS_LABELS[record.status]}`,
    Stay: record.stay && [formatStay(record.stay), record.stay.hotel].filter(Boolean).join(", "),
    Made: `${formatMoment(record.madeAt)} UTC`,
  };
  const orderFacts = {
    Number: <Identifier value={order.number ?? order.id} what="order number" href={`/orders/${order.id}`} />,
    Amount: amount && [formatMoney(amount), status].filter(Boolean).join(", "),
    Cost: !isPayment && cost && formatMoney(cost),
    Stay: !isPayment && checkIn && checkOut && formatStay({ checkIn, checkOut }),
    Placed: createdAt && `${formatMoment(createdAt)} UTC`,
  };
  return Object.entries({
    [`${providerLabel(record.provider)}'s ${record.kind}`]: recordFacts,
    "The shop's order": orderFacts,
  }).map(([title, facts]) => (
    <div
      key={title}
      className="grid min-w-0 content-start gap-1.5 [&>dl]:grid-cols-[4rem_minmax(0,1fr)] [&>dl]:gap-y-1"
    >
      <h2 className="font-semibold">{title}</h2>
      <Facts facts={facts} />
    </div>
  ));
}

function DecisionDialog({ record, order, isRight, onClose }: Decision & { onClose(): void }): ReactNode {
  const { provider, kind, id } = record;
  const label = isRight ? "Accept the link" : "Reject the link";
  return (
    <FormDialog
      title={label}
      draft={`link ${id} ${order.id} ${isRight}`}
      action={decideLink}
      fields={["reason"]}
      input={{ orderId: order.id, record: { provider, kind, id }, isRight }}
      submit={label}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p className="wrap-anywhere text-soft">
            {isRight
              ? `${id} will count as the ${kind} of order ${order.number}. No money moves, and nothing on that order can be undone from Onceover.`
              : `${id} will not be suggested for order ${order.number} again. Each is then judged by itself, which can open a case.`}
          </p>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

export function SuggestionsScreen({ snapshot }: ScreenProps<"watchSuggestions">): ReactNode {
  const { rows, total, decided, mayAct } = useLive(snapshot);
  const hydrated = useHydrated();
  const [decision, setDecision] = useState<Decision | null>(null);
  return (
    <>
      <WatchTabs current="/watch/suggestions" suggestions={total} />
      <PageHeading title={total > 0 ? `${plural(total, "record")} may belong to an order` : "Suggested links"}>
        {total > 0 && "Until you decide, each is listed in the report as a thing to check, and not as a fault."}
        {total > rows.length && ` The oldest ${formatCount(rows.length)} are shown.`}
      </PageHeading>
      {total === 0 ? (
        <div className="card">
          <Empty
            icon={Link2}
            title="No link is suggested"
            action={
              <Link href="/watch/setup#import" className="link">
                Import the shop's orders
              </Link>
            }
          >
            A payment or booking with no order number shows here when it clearly fits one of the shop's imported orders.
          </Empty>
        </div>
      ) : (
        <ul aria-label="Suggested links" className="card divide-y">
          {rows.map((row) => (
            <li
              key={`${row.record.provider} ${row.record.id}`}
              className="grid gap-x-6 gap-y-3 p-4 md:grid-cols-2 xl:grid-cols-3"
            >
              <Sides {...row} />
              <div className="grid content-start gap-2 md:max-xl:col-span-2">
                <p className="text-soft">{whySuggested(row)}</p>
                {mayAct && (
                  <div className="flex gap-2">
                    {[true, false].map((isRight) => (
                      <Button
                        key={String(isRight)}
                        disabled={!hydrated}
                        onClick={() => setDecision({ ...row, isRight })}
                      >
                        {isRight ? "Accept" : "Reject"}
                      </Button>
                    ))}
                  </div>
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
      {(decided.length > 0 || snapshot.params.q) && (
        <DecidedLinks rows={decided} q={snapshot.params.q} mayAct={mayAct} />
      )}
      {decision && <DecisionDialog {...decision} onClose={() => setDecision(null)} />}
    </>
  );
}
