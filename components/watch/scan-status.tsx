import type { ReactNode } from "react";
import { stopScan } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { useSubmit } from "@/components/ui/form/use-submit";
import { plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Progress } from "@/components/ui/progress";
import type { Scan } from "@/lib/features/watch/scan/scans";
import type { ScanView } from "@/lib/features/watch/scan/views";

function Working({ scan, mayAct }: { scan: Scan; mayAct: boolean }): ReactNode {
  const { id, status, step, share, rowsRead } = scan;
  const { submit, pending, problem } = useSubmit(stopScan);
  return (
    <section aria-label="Scan" className="card grid gap-3 p-4">
      <div className="flex items-center gap-4">
        <Progress max={1} value={status === "reading" ? share : undefined}>
          {step}. {rowsRead > 0 && `${plural(rowsRead, "record")} read. `}It goes on if you close this page.
        </Progress>
        {mayAct && (
          <Button aria-disabled={pending} onClick={() => submit({ scanId: id })}>
            Stop
          </Button>
        )}
      </div>
      {problem}
    </section>
  );
}

const ENDINGS: Partial<Record<Scan["status"], string>> = {
  incomplete: "The last scan could not read everything, so there may be more faults.",
  stopped: "The last scan was stopped, so there may be more faults. Started again, it goes on from where it was.",
  failed: "The last scan failed, so there may be more faults.",
};

/** Shows nothing after a scan that read everything. */
export function ScanStatus({ view: { scan, mayAct } }: { view: ScanView }): ReactNode {
  if (!scan) return null;
  if (scan.isWorking) return <Working scan={scan} mayAct={mayAct} />;
  if (scan.status === "needs_field")
    return (
      <Notice tone="info" role="status">
        {scan.keys.length > 0
          ? "The scan has only looked for fields. Choose the one that holds the shop's order number, and start the scan."
          : "The payments that were looked at bear no metadata. Name a field all the same, scan, and import the shop's orders with their payment ids."}
      </Notice>
    );
  const ending = ENDINGS[scan.status];
  return (
    ending && (
      <Notice tone={scan.status === "failed" ? "bad" : "caution"} role="status">
        <strong className="font-semibold">{ending}</strong> {scan.gaps.map(({ text }) => text).join(" ")}
      </Notice>
    )
  );
}
