import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { StatementScreen } from "@/components/finance/partners/statement-screen";

export const metadata: Metadata = { title: "Statement" };

export default screen("/finance/partners/statements/[id]", "partnerStatement", StatementScreen);
