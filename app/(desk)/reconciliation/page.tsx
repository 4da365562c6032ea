import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { ReconciliationScreen } from "@/components/reconciliation/reconciliation-screen";

export const metadata: Metadata = { title: "Reconciliation" };

export default screen("/reconciliation", "reconciliation", ReconciliationScreen);
