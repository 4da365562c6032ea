import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { QueriesScreen } from "@/components/finance/suppliers/queries-screen";

export const metadata: Metadata = { title: "Invoice queries" };

export default screen("/finance/suppliers/queries", "invoiceQueries", QueriesScreen);
