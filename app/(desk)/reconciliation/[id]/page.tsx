import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { RunScreen } from "@/components/reconciliation/run-screen";

export const metadata: Metadata = { title: "Reconciliation run" };

export default screen("/reconciliation/[id]", "reconciliationRun", RunScreen);
