import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { AccountScreen } from "@/components/account/account-screen";

export const metadata: Metadata = { title: "Your account" };

export default screen("/account", "account", AccountScreen);
