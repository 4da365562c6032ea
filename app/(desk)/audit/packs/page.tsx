import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PacksScreen } from "@/components/audit/packs-screen";

export const metadata: Metadata = { title: "Audit packs" };

export default screen("/audit/packs", "packs", PacksScreen);
