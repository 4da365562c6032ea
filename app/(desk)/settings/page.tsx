import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { SettingsScreen } from "@/components/settings/settings-screen";

export const metadata: Metadata = { title: "Settings" };

export default screen("/settings", "settings", SettingsScreen);
