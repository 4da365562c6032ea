import type { ReactNode } from "react";
import { signedIn } from "@/app/_server/desk";
import { AuditAccess } from "@/components/audit/audit-top";

/** Only decides which tabs are offered. Each page checks the role for itself. */
export default async function AuditLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const staff = await signedIn();
  return <AuditAccess reader={staff.ok ? staff.data.role : null}>{children}</AuditAccess>;
}
