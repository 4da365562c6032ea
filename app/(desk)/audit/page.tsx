import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { AuditScreen } from "@/components/audit/audit-screen";

export const metadata: Metadata = { title: "Audit" };

export default screen("/audit", "audit", AuditScreen);
