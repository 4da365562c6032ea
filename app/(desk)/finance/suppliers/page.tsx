import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { SuppliersScreen } from "@/components/finance/suppliers/suppliers-screen";

export const metadata: Metadata = { title: "Suppliers" };

export default screen("/finance/suppliers", "suppliers", SuppliersScreen);
