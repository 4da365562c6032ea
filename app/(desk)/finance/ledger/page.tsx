import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { LedgerScreen } from "@/components/finance/ledger/ledger-screen";

export const metadata: Metadata = { title: "Ledger" };

export default screen("/finance/ledger", "ledger", LedgerScreen);
