import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { Queue } from "@/lib/features/queue/views";
import { providerLabel } from "@/lib/orders/wording";

const names = new Intl.ListFormat("en-GB");

/** One line however many are paused. Who paused each, and Resume, are on the page of providers. */
export function PausedLine({ suppliers }: Pick<Queue, "suppliers">): ReactNode {
  const paused = suppliers.filter(({ pause }) => pause).map(({ name }) => providerLabel(name));
  if (paused.length === 0) return null;
  return (
    <Notice tone="caution">
      New checkouts are paused for {names.format(paused)}.{" "}
      <Link href="/providers" className="underline underline-offset-2">
        See providers
      </Link>
    </Notice>
  );
}
