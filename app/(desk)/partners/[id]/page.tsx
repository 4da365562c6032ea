import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PartnerScreen } from "@/components/partners/partner-screen";

export const metadata: Metadata = { title: "Partner" };

export default screen("/partners/[id]", "partner", PartnerScreen);
