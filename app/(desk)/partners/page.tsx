import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { PartnersScreen } from "@/components/partners/partners-screen";

export const metadata: Metadata = { title: "Partners" };

export default screen("/partners", "partners", PartnersScreen);
