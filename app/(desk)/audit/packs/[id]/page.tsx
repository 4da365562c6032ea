import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PackScreen } from "@/components/audit/pack-screen";

export const metadata: Metadata = { title: "Audit pack" };

export default screen("/audit/packs/[id]", "pack", PackScreen);
