import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { OverviewScreen } from "@/components/overview/overview-screen";

export const metadata: Metadata = { title: "Overview" };

export default screen("/", "overview", OverviewScreen);
