import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { KeysScreen } from "@/components/keys/keys-screen";

export const metadata: Metadata = { title: "Idempotency keys" };

export default screen("/keys", "keys", KeysScreen);
