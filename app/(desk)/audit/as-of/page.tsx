import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { AsOfScreen } from "@/components/audit/as-of-screen";

export const metadata: Metadata = { title: "Orders as of a moment" };

export default screen("/audit/as-of", "asOf", AsOfScreen);
