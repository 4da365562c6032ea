import type { ReactNode } from "react";
import { OrderName } from "@/components/orders/order-name";
import { formatCount, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { CaseRow } from "@/lib/features/queue/rows";
import type { OrderResult } from "@/lib/features/queue/selection";

export interface Report {
  verb: "Claimed" | "Snoozed";
  rows: CaseRow[];
  results: OrderResult[];
}

/** How many were done, and a line for each order that was not, or not quite as asked. */
export function SelectionReport({ verb, rows, results }: Report): ReactNode {
  const done = results.filter(({ result }) => result === "done").length;
  const isWhole = done === results.length;
  const leads = {
    done: `${verb}.`,
    refused: `Not ${verb.toLowerCase()}.`,
    unknown: `Perhaps not ${verb.toLowerCase()}.`,
  };
  const lines = results
    .filter(({ message }) => message)
    .sort((left, right) => Number(left.result === "done") - Number(right.result === "done"));
  return (
    <Notice tone={isWhole ? "good" : "caution"} role="status">
      <p className="font-medium">
        {verb} {!isWhole && `${formatCount(done)} of `}
        {plural(results.length, "order")}.
      </p>
      <ul className="grid max-h-40 gap-0.5 overflow-y-auto text-xs">
        {lines.map(({ orderId, result, message }) => {
          const order = rows.find((row) => row.order.id === orderId)?.order;
          return (
            <li key={orderId}>
              <Link href={`/orders/${orderId}`} className="underline underline-offset-2">
                {order && (order.guest || <OrderName order={order} />)}
              </Link>
              : {leads[result]} {message}
            </li>
          );
        })}
      </ul>
    </Notice>
  );
}
