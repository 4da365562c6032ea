import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { CloseScreen } from "@/components/finance/close/close-screen";

export const metadata: Metadata = { title: "Close" };

export default screen("/finance/close", "monthClose", CloseScreen);
