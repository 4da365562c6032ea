import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { restorePath } from "@/lib/features/restores/shared";

export function RestoreBanner({ id }: { id: string }): ReactNode {
  if (usePathname() === restorePath(id)) return null;
  return (
    <Notice tone="bad" role="alert">
      <strong className="font-semibold">The database was restored or failed over.</strong> Orders and changes may be
      missing from every page.{" "}
      <Link href={restorePath(id)} className="underline">
        See what was lost
      </Link>
    </Notice>
  );
}
