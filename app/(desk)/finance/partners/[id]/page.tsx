import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { AccountScreen } from "@/components/finance/partners/account-screen";

export const metadata: Metadata = { title: "Partner's account" };

export default screen("/finance/partners/[id]", "partnerAccount", AccountScreen);
