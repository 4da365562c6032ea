import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { ControlsScreen } from "@/components/audit/controls-screen";

export const metadata: Metadata = { title: "Controls report" };

export default screen("/audit/controls", "controls", ControlsScreen);
