import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { startScan } from "@/app/(desk)/watch/actions";
import { Button, type Look } from "@/components/ui/button";
import { useSubmit } from "@/components/ui/form/use-submit";
import { useHydrated } from "@/components/ui/use-hydrated";

const SAMPLE_SCAN = { days: 30, orderField: "order_id" };

/** Only for the sandbox. */
export function ScanSampleShop({ look = "primary" }: { look?: Look }): ReactNode {
  const router = useRouter();
  // Starting a scan takes this button off the page, so the way to the report does not wait for the page's refresh.
  const { submit, pending, problem } = useSubmit(async (input: Parameters<typeof startScan>[0]) => {
    const answer = await startScan(input);
    if (answer.ok) router.push("/watch");
    return answer;
  });
  return (
    <>
      <Button look={look} disabled={!useHydrated()} aria-disabled={pending} onClick={() => submit(SAMPLE_SCAN)}>
        Scan the sample shop
      </Button>
      {problem && <div className="w-full">{problem}</div>}
    </>
  );
}
