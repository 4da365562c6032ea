import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { ReceivablesScreen } from "@/components/finance/partners/receivables-screen";

export const metadata: Metadata = { title: "Partners' accounts" };

export default screen("/finance/partners", "receivables", ReceivablesScreen);
