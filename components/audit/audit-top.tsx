"use client";

import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use } from "react";
import { address, type Params } from "@/components/ui/address";
import { Tabs } from "@/components/ui/list/tabs";
import { useZone } from "@/components/ui/list/use-zone";
import { PageTop } from "@/components/ui/page";
import { may, type Permission, type Role } from "@/lib/orders/roles";

const ReaderRole = createContext<Role | null>(null);

const PARTS: { label: string; path: string; dated?: true; needs?: Permission }[] = [
  { label: "History", path: "/audit", dated: true },
  { label: "Controls", path: "/audit/controls", dated: true },
  { label: "Orders on a past day", path: "/audit/as-of", dated: true },
  { label: "Audit packs", path: "/audit/packs", dated: true, needs: "audit" },
  { label: "Checkpoints", path: "/audit/checkpoints", needs: "audit" },
  { label: "Erasure", path: "/audit/erasure", needs: "administer" },
  { label: "Retention", path: "/audit/retention", needs: "administer" },
];

export function AuditAccess({ reader, children }: { reader: Role | null; children: ReactNode }): ReactNode {
  return <ReaderRole value={reader}>{children}</ReaderRole>;
}

interface AuditTopProps {
  params: Params;
  action?: ReactNode;
  children: ReactNode;
}

/** The heading of every part. The period goes along from tab to tab. */
export function AuditTop({ params, action, children }: AuditTopProps): ReactNode {
  const period = { from: params.from, to: params.to, zone: useZone(params) };
  const here = usePathname();
  const role = use(ReaderRole);
  const tabs = PARTS.filter(({ needs }) => !needs || (role && may(role, needs))).map(({ label, path, dated }) => ({
    label,
    href: address(path, dated ? period : {}),
    current: path === here,
  }));
  return (
    <>
      <PageTop title="Audit" summary={children}>
        {action}
      </PageTop>
      <Tabs label="Parts of the audit" tabs={tabs} />
    </>
  );
}
