"use client";

import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import type { ScreenProps } from "@/components/ui/live/use-live";

export function LedgerScreen({ snapshot }: ScreenProps<"ledger">): ReactNode {
  return <FinanceTop>The ledger has {snapshot.data.balances.length} balances.</FinanceTop>;
}
