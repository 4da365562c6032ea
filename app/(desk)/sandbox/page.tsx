import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { SandboxScreen } from "@/components/sandbox/sandbox-screen";

export const metadata: Metadata = { title: "Sandbox" };

export default screen("/sandbox", "sandbox", SandboxScreen);
