import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { RowsScreen } from "@/components/finance/ledger/rows-screen";

export const metadata: Metadata = { title: "Journals" };

export default screen("/finance/ledger/rows", "ledgerRows", RowsScreen);
