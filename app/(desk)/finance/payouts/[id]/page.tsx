import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PayoutScreen } from "@/components/finance/payouts/payout-screen";

export const metadata: Metadata = { title: "Payout" };

export default screen("/finance/payouts/[id]", "payout", PayoutScreen);
