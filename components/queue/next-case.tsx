"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { address } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { Key } from "@/components/ui/key";
import { Link } from "@/components/ui/link";
import { listPath } from "./paths";

/** Goes on through the list that led to this order, or from the top of the queue if none did. */
export function NextCase({ orderId, hasCase }: { orderId: string; hasCase: boolean }): ReactNode {
  const queue = useSearchParams().get("queue");
  const [hadCase] = useState(hasCase);
  if (!queue && !hadCase && !hasCase) return null;
  const list = Object.fromEntries(new URLSearchParams(queue ?? ""));
  return (
    <span className="ml-auto flex gap-1 text-ink md:-my-1 print:hidden">
      <Link href={listPath(list)} className={`${buttonClass("quiet")} max-md:hidden`}>
        Back to the list
      </Link>
      <Link
        href={address("/queue/next", { ...list, orderId })}
        aria-keyshortcuts="n"
        className={buttonClass(hasCase ? "plain" : "primary")}
      >
        Next case <Key>n</Key>
      </Link>
    </span>
  );
}
