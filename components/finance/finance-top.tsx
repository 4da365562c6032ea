"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Tabs } from "@/components/ui/list/tabs";
import { PageTop } from "@/components/ui/page";

/** The month as a whole, then its parts in the order that money takes. */
const PARTS = [
  { label: "Summary", path: "/finance" },
  { label: "Month-end close", path: "/finance/close" },
  { label: "Payouts", path: "/finance/payouts" },
  { label: "Bank", path: "/finance/bank" },
  { label: "Suppliers", path: "/finance/suppliers" },
  { label: "Partners", path: "/finance/partners" },
  { label: "Ledger", path: "/finance/ledger" },
];

/** The heading of every part. `children` is the sentence that answers the reader's first question. */
export function FinanceTop({ action, children }: { action?: ReactNode; children: ReactNode }): ReactNode {
  const part = usePathname().split("/").slice(0, 3).join("/");
  const tabs = PARTS.map(({ label, path }) => ({ label, href: path, current: path === part }));
  return (
    <>
      <PageTop title="Finance" summary={children}>
        {action}
      </PageTop>
      <Tabs label="Parts of finance" tabs={tabs} />
    </>
  );
}
