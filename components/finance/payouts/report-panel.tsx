import { useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Failure } from "@/components/ui/form/failure";
import { Select } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { FileField } from "@/components/ui/upload/file-field";
import { upload } from "@/components/ui/upload/upload";
import type { PayoutsPage } from "@/lib/features/finance/payouts/views";
import { providerLabel } from "@/lib/orders/wording";
import type { Outcome } from "@/lib/platform/calls/outcome";

export function ReportPanel({ providers }: Pick<PayoutsPage, "providers">): ReactNode {
  const client = useQueryClient();
  const [provider, setProvider] = useState((providers.find(({ hasList }) => !hasList) ?? providers[0])?.name);
  const [file, setFile] = useState<File>();
  const [outcome, setOutcome] = useState<Outcome<{ payouts: number; notes: string[] }> | null>(null);
  const [busy, setBusy] = useState(false);

  async function submit(): Promise<void> {
    if (!file || busy) return;
    const form = { file, provider };
    setBusy(true);
    const answer = await upload("payout-report", form);
    if (answer.ok) setFile(undefined);
    await client.invalidateQueries();
    setOutcome(answer);
    setBusy(false);
  }

  function choose(chosen: File): void {
    setFile(chosen);
    setOutcome(null);
  }

  return (
    <Panel title="Import a provider's report" aside="A report that was imported before adds nothing">
      <form onSubmit={sending(submit)} className="grid grid-cols-1 gap-4">
        <div className="grid items-start gap-x-8 gap-y-4 md:grid-cols-[12rem_minmax(0,1fr)]">
          <Select
            label="Provider"
            value={provider}
            options={providers.map(({ name }) => [name, providerLabel(name)])}
            onChange={setProvider}
          />
          <FileField label="Report" file={file} disabled={busy} onChoose={choose} />
        </div>
        {outcome?.ok && (
          <Notice tone={outcome.data.notes.length > 0 ? "caution" : "good"} role="status">
            Read {plural(outcome.data.payouts, "payout")}. {outcome.data.notes.join(" ")}
          </Notice>
        )}
        {outcome && !outcome.ok && <Failure {...outcome} />}
        {file && (
          <Button type="submit" look="primary" aria-disabled={busy} className="md:justify-self-start">
            {busy ? "Reading the report" : "Import the report"}
          </Button>
        )}
      </form>
    </Panel>
  );
}
