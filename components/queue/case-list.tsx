import { type FocusEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { StartBatch } from "@/components/batches/start";
import { formatCount, plural } from "@/components/ui/format";
import { Key } from "@/components/ui/key";
import { Link } from "@/components/ui/link";
import { BY_URGENCY, Pager } from "@/components/ui/list/pager";
import { useSelection } from "@/components/ui/list/selection";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { incidentPath } from "@/lib/features/queue/shared";
import type { Queue } from "@/lib/features/queue/views";
import { CaseTable } from "./case-table";
import { SelectionBar } from "./selection-bar";

/** Takes the tab's number apart, into what is listed and what the incidents stand for. */
function Account({ matching, incidents, rows, tab }: Queue): ReactNode {
  const { cases, orders, inIncidents, more } = matching;
  const own = incidents.filter((one) => (tab === "person" ? one.needPerson > 0 : one.needPerson < one.cases));
  const where = `${formatCount(inIncidents)} in ${own.length === 1 ? "an incident" : "incidents"}`;
  return (
    <p>
      <strong className="font-medium text-ink">
        {more && "At least "}
        {plural(cases + inIncidents, "case")}
      </strong>
      {inIncidents > 0 && (
        <>
          {": "}
          {own[0] && own.length === 1 ? (
            <Link href={incidentPath(own[0])} className="link">
              {where}
            </Link>
          ) : (
            where
          )}{" "}
          and {formatCount(cases)} below
        </>
      )}
      {orders < cases && `, on ${plural(orders, "order")}`}
      {rows.length < cases && `. This page has ${rows.length}`}
    </p>
  );
}

const KEYS = { "j k": "move", Enter: "open", n: "next case, once one is open" };
const SELECTING_KEYS = { x: "select", a: "select the page" };

interface CaseListProps extends ScreenProps<"queue"> {
  isIncident: boolean;
  empty: ReactNode;
}

/** Give it a `key` that changes with the filters and the page, so that nothing stays selected out of sight. */
export function CaseList({ snapshot, isIncident, empty }: CaseListProps): ReactNode {
  const { params } = snapshot;
  // The screen's own view, read here so that the render that follows an action already has its effect.
  const queue = useLive(snapshot);
  const { rows, matching, mayAct, tab, me } = queue;
  const selection = useSelection(rows, ({ order }) => order.number ?? order.reference);
  // Rows wait while the keyboard is among them, but not for one's own action. The keyboard then gets its place back.
  const [turn, setTurn] = useState(0);
  const card = useRef<HTMLDivElement>(null);
  const place = useRef<number>(undefined);
  useEffect(() => {
    const links = [...(card.current?.querySelectorAll<HTMLElement>("[data-row-link]") ?? [])];
    if (turn > 0 && place.current !== undefined) (links[place.current] ?? links.at(-1))?.focus({ preventScroll: true });
  }, [turn]);

  function keepPlace({ target }: FocusEvent): void {
    place.current = target.matches(":focus-visible") ? target.closest("tr")?.sectionRowIndex : undefined;
  }

  function onDone(orderIds: string[]): void {
    selection.set(
      selection.rows.filter(({ order }) => orderIds.includes(order.id)),
      false,
    );
    setTurn(turn + 1);
  }

  return (
    <div className="space-y-2">
      <div ref={card} onFocusCapture={keepPlace} className="card overflow-hidden">
        {matching.cases + matching.inIncidents > 0 && (
          <div className="border-b bg-sunken px-4 py-2 text-soft max-md:px-3">
            {mayAct && matching.orders > 0 ? (
              <StartBatch params={params} matching={matching} capturable={queue.capturable} leading={isIncident}>
                <Account {...queue} />
              </StartBatch>
            ) : (
              <Account {...queue} />
            )}
          </div>
        )}
        <CaseTable
          key={turn}
          rows={rows}
          list={params}
          sortable
          isSplit={tab === "person" || tab === "check"}
          selection={mayAct ? selection : undefined}
          empty={empty}
        />
        <Pager page={queue} params={params} labels={params.sort ? ["Previous", "Next"] : BY_URGENCY} />
      </div>
      {rows.length > 0 && (
        <p aria-hidden className="flex flex-wrap gap-x-4 px-1 text-faint text-xs max-md:hidden print:hidden">
          {Object.entries({ ...(mayAct && SELECTING_KEYS), ...KEYS }).map(([key, effect]) => (
            <span key={key}>
              <Key>{key}</Key> {effect}
            </span>
          ))}
        </p>
      )}
      <SelectionBar selected={selection.rows} me={me} onClear={() => selection.clear()} onDone={onDone} />
    </div>
  );
}
