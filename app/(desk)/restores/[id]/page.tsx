import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { RestoreScreen } from "@/components/restores/restore-screen";

export const metadata: Metadata = { title: "Database restore" };

export default screen("/restores/[id]", "restore", RestoreScreen);
