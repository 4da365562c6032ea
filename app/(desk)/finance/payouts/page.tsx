import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PayoutsScreen } from "@/components/finance/payouts/payouts-screen";

export const metadata: Metadata = { title: "Payouts" };

export default screen("/finance/payouts", "payouts", PayoutsScreen);
