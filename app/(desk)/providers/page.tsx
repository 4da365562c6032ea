import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { ProvidersScreen } from "@/components/providers/providers-screen";

export const metadata: Metadata = { title: "Providers" };

export default screen("/providers", "providers", ProvidersScreen);
