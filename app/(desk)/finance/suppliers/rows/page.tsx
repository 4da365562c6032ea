import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { SupplierRowsScreen } from "@/components/finance/suppliers/rows-screen";

export const metadata: Metadata = { title: "A supplier's orders" };

export default screen("/finance/suppliers/rows", "supplierRows", SupplierRowsScreen);
