import type { Metadata } from "next";
import type { ReactNode } from "react";
import { desk } from "@/app/_server/desk";
import { ReferenceScreen } from "@/components/reference/reference-screen";

export const metadata: Metadata = { title: "API reference" };
/** The installation's mode is not known at build time. */
export const dynamic = "force-dynamic";

export default function ReferencePage(): ReactNode {
  return <ReferenceScreen mode={desk().mode} />;
}
