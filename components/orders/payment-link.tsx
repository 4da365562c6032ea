import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import type { PaymentLink as Target } from "@/lib/features/orders/payment-links";
import { providerLabel } from "@/lib/orders/wording";

/** Nothing, for a provider with no dashboard to go to. */
export function PaymentLink({ links, id }: { links: Target[]; id: string | null }): ReactNode {
  const link = links.find((one) => one.id === id);
  return (
    link && (
      <a
        href={link.url}
        target="_blank"
        rel="noreferrer"
        className="link block w-fit whitespace-nowrap font-normal text-xs"
      >
        Open in {providerLabel(link.provider)}
        <ExternalLink role="img" aria-label="in a new tab" className="ml-1 inline size-3 align-[-2px]" />
      </a>
    )
  );
}
