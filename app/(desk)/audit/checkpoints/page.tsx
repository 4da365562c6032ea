import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { CheckpointsScreen } from "@/components/audit/checkpoints-screen";

export const metadata: Metadata = { title: "Checkpoints" };

export default screen("/audit/checkpoints", "checkpoints", CheckpointsScreen);
