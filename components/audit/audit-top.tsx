"use client";

import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use } from "react";
import { Tabs } from "@/components/list/tabs";
import { PageTop } from "@/components/queue/page-top";
import { address, type Params } from "@/components/ui/address";

const Administers = createContext(false);

const PARTS = [
  { label: "History", path: "/audit", dated: true },
  { label: "Controls", path: "/audit/controls", dated: true },
  { label: "As of", path: "/audit/as-of", dated: true },
  { label: "Packs", path: "/audit/packs", dated: true },
  { label: "Checkpoints", path: "/audit/checkpoints" },
  { label: "Erasure", path: "/audit/erasure", admins: true },
  { label: "Retention", path: "/audit/retention", admins: true },
];

export function AuditAccess({ administers, children }: { administers: boolean; children: ReactNode }): ReactNode {
  return <Administers value={administers}>{children}</Administers>;
}

interface AuditTopProps {
  params: Params;
  action?: ReactNode;
  children: ReactNode;
}

/** The heading of every part. The period goes along from tab to tab. */
export function AuditTop({ params: { from, to }, action, children }: AuditTopProps): ReactNode {
  const here = usePathname();
  const administers = use(Administers);
  const tabs = PARTS.filter(({ admins }) => administers || !admins).map(({ label, path, dated }) => ({
    label,
    href: address(path, dated ? { from, to } : {}),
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
