import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { BankScreen } from "@/components/finance/bank/bank-screen";

export const metadata: Metadata = { title: "Bank" };

export default screen("/finance/bank", "bank", BankScreen);
