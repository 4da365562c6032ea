import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/tone";
import type { Item } from "@/lib/features/reconciliation/queries";
import type { Undoing } from "@/lib/features/reconciliation/settle";
import type { Powers } from "@/lib/features/reconciliation/views";
import { formatMoney } from "@/lib/orders/money";
import { SettleDialog, UndoDialog } from "./decision-dialogs";
import { LinkDialog } from "./link-dialog";
import { FINDING_STATES, outcomeLabel } from "./wording";

type Fix = "accepted" | "disputed" | "link" | "undo";

/** The page that the list is on, which its rows need not link back to. */
type Place = "run" | "order" | "overview";

interface RowProps {
  item: Item;
  on: Place;
  onFix: ((fix: Fix) => void) | null;
}

function isUndoable(state: Item["state"]): state is Undoing["state"] {
  return state === "accepted" || state === "disputed" || state === "linked";
}

function Fixes({ item, on, onFix }: RowProps): ReactNode {
  if (onFix && isUndoable(item.state)) return <Button onClick={() => onFix("undo")}>Undo</Button>;
  if (!onFix || item.state !== "open") return null;
  return (
    <div className="flex flex-wrap gap-2">
      {item.cancellable && on !== "order" && (
        <Link href={`/orders/${item.orderId}`} className={buttonClass()}>
          Open the order to cancel
        </Link>
      )}
      {!item.orderId && item.detail.source === "statement" && <Button onClick={() => onFix("link")}>Link</Button>}
      {!item.cancellable && item.outcome !== "made_elsewhere" && (
        <Button onClick={() => onFix("accepted")}>Accept</Button>
      )}
      <Button onClick={() => onFix("disputed")}>Query</Button>
    </div>
  );
}

function Whereabouts({ item: { detail, runId }, on }: RowProps): ReactNode {
  const { rows, source, theirs } = detail;
  const lines =
    source === "statement" && theirs
      ? rows.map(
          ({ line, amount }) =>
            `line ${line}${rows.length > 1 ? ` (${formatMoney({ amount, currency: theirs.currency })})` : ""}`,
        )
      : [];
  return (
    <span className="text-faint text-xs">
      {lines.join(", ")}{" "}
      {on !== "run" && (
        <Link href={`/reconciliation/${runId}`} className="underline hover:text-ink">
          Open the run
        </Link>
      )}
    </span>
  );
}

function Row(props: RowProps): ReactNode {
  const { item, on } = props;
  const { outcome, detail, state, reason, settledBy } = item;
  const orderId = item.orderId ?? item.linkedTo;
  const name = detail.reference ?? detail.supplierReference;
  const amount = item.findingId && item.inQuestion;
  const badge = state && !(state === "open" && outcome === "made_elsewhere") && FINDING_STATES[state];
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 border-t px-4 py-2.5 first:border-t-0">
      <div className="grid min-w-0 flex-1 basis-80 gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          {(on !== "run" || !state) && <span className="font-medium">{outcomeLabel(outcome, detail.source)}</span>}
          {on !== "order" && orderId && (
            <Link href={`/orders/${orderId}`} className="font-medium font-mono hover:underline">
              {item.orderId ? detail.reference : "Linked order"}
            </Link>
          )}
          {!orderId && <span className={name ? "font-medium font-mono" : "font-medium"}>{name ?? "No reference"}</span>}
          {badge && <Badge tone={TONES[badge[1]]}>{badge[0]}</Badge>}
          <Whereabouts {...props} />
        </div>
        <p className="wrap-anywhere text-soft">{item.text}</p>
        {reason && (
          <p className="wrap-anywhere text-faint text-xs">
            {settledBy}: {reason}
          </p>
        )}
      </div>
      {amount && <span className="font-medium tabular-nums">{formatMoney(amount)}</span>}
      <Fixes {...props} />
    </li>
  );
}

function FixDialog({ item, fix, onClose }: { item: Item; fix: Fix; onClose: () => void }): ReactNode {
  const shared = { about: { findingId: item.findingId ?? "" }, text: item.text, onClose };
  if (fix === "link") return <LinkDialog item={item} onClose={onClose} />;
  if (fix !== "undo") return <SettleDialog {...shared} state={fix} />;
  return isUndoable(item.state) && <UndoDialog {...shared} state={item.state} />;
}

export function FindingList({ items, on, mayAct, mayCheckBills }: Powers & { items: Item[]; on: Place }): ReactNode {
  const [chosen, setChosen] = useState<{ item: Item; fix: Fix } | null>(null);
  return (
    <>
      <ul aria-label="Findings">
        {items.map((item) => (
          <Row
            key={item.id}
            item={item}
            on={on}
            onFix={mayAct || (mayCheckBills && item.isQuery) ? (fix): void => setChosen({ item, fix }) : null}
          />
        ))}
      </ul>
      {chosen && <FixDialog {...chosen} onClose={() => setChosen(null)} />}
    </>
  );
}
