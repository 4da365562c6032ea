import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { AccountsScreen } from "@/components/finance/ledger/accounts-screen";

export const metadata: Metadata = { title: "Mapped accounts" };

export default screen("/finance/ledger/accounts", "accountMap", AccountsScreen);
