"use client";

import { CalendarClock, CircleCheck, CircleHelp, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { accountLabel, byAccount } from "@/components/finance/ledger/wording";
import { address } from "@/components/ui/address";
import { formatDay, formatMoment, formatMonth } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Check } from "@/lib/features/finance/close/checks";
import { CHECK_LABELS, CLOSE_PATH } from "@/lib/features/finance/close/shared";
import type { Closed, MonthClose } from "@/lib/features/finance/close/views";
import { formatMoney } from "@/lib/orders/money";
import { CloseButtons } from "./close-dialogs";
import { MonthTop } from "./month-top";

const MARKS = {
  blocked: { Icon: TriangleAlert, tone: TONES.caution, word: "In the way" },
  unchecked: { Icon: CircleHelp, tone: TONES.info, word: "Not all checked" },
  clear: { Icon: CircleCheck, tone: TONES.good, word: "Clear" },
};

function CheckRow({ check: { name, obstacles, known, unchecked } }: { check: Check }): ReactNode {
  const { Icon, tone, word } = MARKS[obstacles.length > 0 ? "blocked" : unchecked.length > 0 ? "unchecked" : "clear"];
  return (
    <li className="grid grid-cols-1 gap-x-4 gap-y-1.5 border-t px-4 py-3 first:border-t-0 md:grid-cols-[9rem_minmax(0,1fr)]">
      <h3 className="flex gap-2 font-medium">
        <Icon style={tone} className="toned mt-0.5 size-4 shrink-0 text-(--tone)" />
        {CHECK_LABELS[name]}
        <span className="sr-only">: {word}</span>
      </h3>
      <div className="wrap-anywhere grid gap-1.5">
        {obstacles.map(({ text, href }) => (
          <p key={text + href}>
            <Link href={href} className="link">
              {text}
            </Link>
          </p>
        ))}
        {unchecked.map((text) => (
          <p key={text}>{text}</p>
        ))}
        {obstacles.length === 0 && <p className="text-soft">{known}</p>}
      </div>
    </li>
  );
}

function Balances({ balances, partners, days, closed, verdict }: MonthClose): ReactNode {
  const currencies = [...new Set(balances.map(({ currency }) => currency))];
  const title = verdict === "running" ? "Balances so far" : `Balances at ${formatDay(days.to)}`;
  return (
    <Panel title={title} aside={closed ? "Locked. Debits are positive." : "Debits are positive."} flush>
      {balances.length === 0 && <p className="p-4 text-soft">Nothing is posted.</p>}
      {currencies.map((currency) => (
        <ul key={currency} aria-label={`Balances in ${currency}`} className="border-t py-1.5 first:border-t-0">
          {balances
            .filter((one) => one.currency === currency)
            .sort(byAccount)
            .map(({ account, amount }) => (
              <li key={account}>
                <Link
                  href={address("/finance/ledger/rows", { account, currency, to: days.to })}
                  className="-outline-offset-2 flex justify-between gap-4 px-4 py-1.5 hover:bg-sunken"
                >
                  <span className="wrap-anywhere">{accountLabel(account, partners)}</span>{" "}
                  <span className="shrink-0 tabular-nums">{formatMoney({ amount, currency })}</span>
                </Link>
              </li>
            ))}
        </ul>
      ))}
    </Panel>
  );
}

function ClosedPanel({ closed, month }: { closed: Closed; month: string }): ReactNode {
  const { at, by, askedBy, unchecked } = closed;
  const who = by ? `by ${by}${askedBy ? `, at the request of ${askedBy}` : ""}` : "from the command line";
  return (
    <Panel title="The close">
      <div className="grid gap-3">
        <Notice tone="good">
          Closed {closed.month !== month && `with ${formatMonth(closed.month)} `}
          {who}, on {formatMoment(at)} UTC.
        </Notice>
        {closed.month === month && unchecked.length > 0 && <Notice tone="caution">{unchecked.join(" ")}</Notice>}
        <p className="text-soft">
          Its journals and balances can no longer change. Late news posts to the open month, and keeps the day that it
          happened.{" "}
          <Link href="/audit?action=month_closed" className="link">
            See closes in the audit trail
          </Link>
        </p>
      </div>
    </Panel>
  );
}

export function CloseScreen({ snapshot }: ScreenProps<"monthClose">): ReactNode {
  // With no month in the address, a refresh would otherwise leave the one that was just closed for the next.
  const close = useLive({ ...snapshot, params: { month: snapshot.data.month } }, SLOW_REFRESH_MS);
  const { month, checks, closed, request, days } = close;
  return (
    <>
      <MonthTop head={close} path={CLOSE_PATH} action={<CloseButtons close={close} />} />
      {request && (
        <Notice tone="info" role="status">
          {request.isOwn ? "You" : request.by} asked to close it on {formatMoment(request.at)} UTC. It waits for a
          second person in finance, or an admin, to approve it on this page.
        </Notice>
      )}
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_22rem]">
        {closed ? (
          <ClosedPanel closed={closed} month={month} />
        ) : checks.length > 0 ? (
          <Panel title="Checks" flush>
            <ul>
              {checks.map((check) => (
                <CheckRow key={check.name} check={check} />
              ))}
            </ul>
          </Panel>
        ) : (
          <div className="card">
            <Empty icon={CalendarClock} title={`It can be closed after ${formatDay(days.to)}`}>
              This page then holds the month against its orders, payouts, bank statements and invoices.
            </Empty>
          </div>
        )}
        <Balances {...close} />
      </div>
    </>
  );
}
