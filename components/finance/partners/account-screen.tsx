"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Figure, Figures, PageTop } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import { ACCOUNT_LISTS, type AccountList, AGES } from "@/lib/features/finance/partners/shared";
import type { AccountPage, AccountRow } from "@/lib/features/finance/partners/views";
import { formatMoney } from "@/lib/orders/money";
import { accountAddress, FigureLink } from "./figure-link";
import { LimitForm, PaymentForm, StatementForm } from "./forms";
import { AccountRows } from "./lists";

const FORMS = { "Credit limit": LimitForm, "Record a payment": PaymentForm, "Issue a statement": StatementForm };
type FormName = keyof typeof FORMS;

function creditText({ limit, left, currency }: AccountRow): string {
  if (!limit || !left) return "It has no credit limit.";
  if (limit.amount === 0) return `It has no credit in ${currency}, so new orders in it are refused.`;
  if (left.amount > 0) return `${formatMoney(left)} of its ${formatMoney(limit)} credit limit is left.`;
  return `Its ${formatMoney(limit)} credit limit is used up, so new orders are refused.`;
}

function answer({ shown }: AccountPage): string {
  if (!shown) return "It has nothing on account, and no credit limit.";
  const { owed } = shown.account;
  const amount = formatMoney({ ...owed, amount: Math.abs(owed.amount) });
  return `${owed.amount < 0 ? `It is ${amount} in credit` : `It owes ${amount}`}. ${creditText(shown.account)}`;
}

function AccountFigures({ partnerId, owed, unbilled, unpaid, ahead, reserved }: AccountRow): ReactNode {
  return (
    <Figures className="grid-cols-2 md:grid-cols-4">
      <Figure label="Balance">
        <FigureLink partnerId={partnerId} list="entries" money={owed} />
      </Figure>
      <Figure label="Not yet billed">
        <FigureLink partnerId={partnerId} list="unbilled" money={unbilled} />
      </Figure>
      <Figure label="Paid ahead">
        <FigureLink partnerId={partnerId} list="paid" money={ahead} />
      </Figure>
      <Figure label="Reserved for orders under way">
        <FigureLink partnerId={partnerId} list="reserved" money={reserved} />
      </Figure>
      {AGES.map(({ id, label }) => (
        <Figure key={id} label={label}>
          <FigureLink partnerId={partnerId} age={id} money={unpaid[id]} />
        </Figure>
      ))}
    </Figures>
  );
}

export function AccountScreen({ snapshot }: ScreenProps<"partnerAccount">): ReactNode {
  const page = useLive(snapshot);
  const { id: partnerId, name, currencies, shown, mayKeep } = page;
  const hydrated = useHydrated();
  const [open, setOpen] = useState<FormName | null>(null);
  const Form = open && FORMS[open];
  const offered: FormName[] = shown ? (Object.keys(FORMS) as FormName[]) : ["Credit limit"];
  const currency = shown?.account.currency;
  const age = shown?.list === "statements" ? AGES.find(({ id }) => id === snapshot.params.age) : undefined;
  const lists = (Object.keys(ACCOUNT_LISTS) as AccountList[]).map((list) => ({
    label: ACCOUNT_LISTS[list],
    href: accountAddress({ partnerId, currency, list }),
    current: list === shown?.list && !age,
  }));
  const ofAge = age
    ? [{ label: age.label, href: accountAddress({ partnerId, currency, age: age.id }), current: true }]
    : [];
  return (
    <>
      <Breadcrumb parent="Partners' accounts" href="/finance/partners">
        <Link href={`/partners/${partnerId}`} className="link">
          {name}
        </Link>
      </Breadcrumb>
      <PageTop title={name} summary={answer(page)}>
        {mayKeep &&
          offered.map((label) => (
            <Button key={label} disabled={!hydrated} onClick={() => setOpen(label)}>
              {label}
            </Button>
          ))}
      </PageTop>
      {currencies.length > 1 && (
        <Tabs
          label="Currency"
          tabs={currencies.map((one) => ({
            label: one,
            href: accountAddress({ partnerId, currency: one }),
            current: one === currency,
          }))}
        />
      )}
      {shown && (
        <>
          <AccountFigures {...shown.account} />
          <Tabs label="Lists" tabs={[...lists, ...ofAge]} />
          <AccountRows snapshot={snapshot} shown={shown} mayKeep={mayKeep} />
        </>
      )}
      {Form && <Form page={page} onClose={() => setOpen(null)} />}
    </>
  );
}
