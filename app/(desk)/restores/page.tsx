import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { RestoresScreen } from "@/components/restores/restores-screen";

export const metadata: Metadata = { title: "Database restores" };

export default screen("/restores", "restores", RestoresScreen);
