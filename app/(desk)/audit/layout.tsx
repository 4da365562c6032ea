import type { ReactNode } from "react";
import { signedIn } from "@/app/_server/desk";
import { AuditAccess } from "@/components/audit/audit-top";
import { may } from "@/lib/model/roles";

/** Only decides which tabs are offered. Each page checks the role for itself. */
export default async function AuditLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const staff = await signedIn();
  return <AuditAccess administers={staff.ok && may(staff.data.role, "administer")}>{children}</AuditAccess>;
}
