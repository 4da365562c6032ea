import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { QueueScreen } from "@/components/queue/queue-screen";

export const metadata: Metadata = { title: "Queue" };

export default screen("/queue", "queue", QueueScreen);
