import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { MonthScreen } from "@/components/finance/close/month-screen";

export const metadata: Metadata = { title: "Finance" };

export default screen("/finance", "financeMonth", MonthScreen);
