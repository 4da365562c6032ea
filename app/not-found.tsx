import { connection } from "next/server";
import type { ReactNode } from "react";
import { desk } from "@/app/_server/desk";
import NotFound from "@/app/(desk)/not-found";
import { BareShell } from "@/components/shell/bare-shell";

export default async function UnknownAddress(): Promise<ReactNode> {
  await connection();
  return (
    <BareShell mode={desk().mode}>
      <NotFound />
    </BareShell>
  );
}
