"use client";

import { KeyRound, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { neverSeen } from "@/components/keys/reading";
import { Matched, MatchNotice } from "@/components/search/match";
import { Badge } from "@/components/ui/badge";
import { sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Count } from "@/components/ui/list/count";
import { ExportButton } from "@/components/ui/list/export-button";
import { Filters, SearchBox } from "@/components/ui/list/filters";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Message } from "@/components/ui/message";
import { Notice } from "@/components/ui/notice";
import { Empty, PageHeading } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { KeyList, KeyRow } from "@/lib/features/keys/list-view";
import { providerLabel, STEP_LABELS } from "@/lib/orders/wording";
import { KeyStatus } from "./key-status";

const PURPOSES: Record<string, string> = { bookings: "Checkout", take: "Claim" };

/** A route ends in what it does: `bookings`, `cancel`, `void`. A claim or a snooze has a second key for its history. */
function purposeOf({ route }: KeyRow): string {
  const last = route.replace(/\/history$/, "").replace(/.*\//, "");
  return PURPOSES[last] ?? sentenceCase(last);
}

const COLUMNS: Column<KeyList["rows"][number]>[] = [
  {
    heading: "Key",
    phone: 1,
    cell: (row) => (
      <Matched match={row.match}>
        <span className="font-mono text-xs">{row.key}</span>
      </Matched>
    ),
  },
  { heading: "Sent by", width: "w-40", phone: 3, cell: (row) => row.sender },
  {
    heading: "For",
    width: "w-24",
    spare: true,
    cell: (row) => (
      <span title={row.route} className="text-soft">
        {purposeOf(row)}
      </span>
    ),
  },
  {
    heading: "Order",
    width: "w-44",
    spare: true,
    cell: ({ order }) =>
      order && (
        <Link href={`/orders/${order.id}`} className="link font-mono text-xs">
          {order.reference}
        </Link>
      ),
  },
  {
    heading: "Answer",
    width: "w-42",
    phone: 2,
    cell: (row) => <KeyStatus status={row.status} repeats={row.repeats} />,
  },
  {
    heading: "Requests",
    width: "w-32",
    right: true,
    cell: ({ repeats: { total, refused, more } }) => (
      <>
        {refused > 0 && <Badge tone={TONES.caution}>{refused} refused</Badge>}
        <span className={`ml-2 ${total ? "font-medium" : "text-faint"}`}>{`${total + 1}${more ? "+" : ""}`}</span>
      </>
    ),
  },
  {
    heading: "First seen",
    width: "w-28",
    right: true,
    phone: 4,
    cell: (row) => <Time at={row.createdAt} className="text-faint" />,
  },
];

export function KeysScreen({ snapshot }: ScreenProps<"keys">): ReactNode {
  const { params } = snapshot;
  const list = useLive(snapshot);
  const { sent, unseen, rows } = list;
  const empty = params.q ? (
    <Empty icon={SearchX} title={unseen ? "Onceover has never seen this key" : "No key matches"}>
      Nothing here matches “{params.q}”. Check that it is whole.
    </Empty>
  ) : (
    <Empty icon={KeyRound} title="No keys yet">
      Every checkout and staff action carries a key, and is listed here with its stored answer.
    </Empty>
  );
  return (
    <>
      <PageHeading title="Idempotency keys">
        Each names one request, so that a repeat gets the first answer and does nothing twice. They are not API keys.
      </PageHeading>
      <Filters params={params}>
        <SearchBox
          label="Search keys"
          placeholder="Paste an idempotency key, or an order's reference"
          value={params.q}
        />
        <ExportButton name="keys" params={params} />
      </Filters>
      {sent && (
        <Notice tone="info">
          This is a key that Onceover sent to {providerLabel(sent.provider)}, to {STEP_LABELS[sent.step].toLowerCase()}.{" "}
          <Link href={`/orders/${sent.orderId}`} className="font-medium underline">
            Its order's timeline has the request and the answer.
          </Link>
        </Notice>
      )}
      {unseen && rows.length > 0 ? (
        <Notice tone="info">
          Onceover has never seen the key “{unseen.key}”. These are other keys, of orders that match it only in part.
        </Notice>
      ) : (
        <MatchNotice q={params.q} list={list} />
      )}
      <Count view="keysCount" params={params} page={list} noun="key" />
      <PagedTable
        snapshot={snapshot}
        page={list}
        label="Idempotency keys"
        columns={COLUMNS}
        href={(row) => `/keys/${row.id}`}
        empty={empty}
      />
      {unseen && <Message title="Explanation for the partner" what="explanation" text={neverSeen(unseen)} />}
    </>
  );
}
