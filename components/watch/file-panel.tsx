import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Failure } from "@/components/ui/form/failure";
import { Select } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { FileField } from "@/components/ui/upload/file-field";
import { upload } from "@/components/ui/upload/upload";
import { providerLabel } from "@/lib/orders/wording";
import type { Outcome } from "@/lib/platform/calls/outcome";

export function FilePanel({ providers }: { providers: string[] }): ReactNode {
  const [provider, setProvider] = useState(providers[0] ?? "");
  const [file, setFile] = useState<File>();
  const [outcome, setOutcome] = useState<Outcome<{ rows: number }> | null>(null);
  const [busy, setBusy] = useState(false);

  async function submit(): Promise<void> {
    if (!file || busy) return;
    const form = { file, provider };
    setBusy(true);
    const answer = await upload("provider-file", form);
    setOutcome(answer);
    if (answer.ok) setFile(undefined);
    setBusy(false);
  }

  function choose(chosen: File): void {
    setFile(chosen);
    setOutcome(null);
  }

  return (
    <Panel title="Add a provider's file">
      <form onSubmit={sending(submit)} className="grid grid-cols-1 gap-4">
        <p className="text-soft">
          For a provider with no list: its settlement report or its statement. Add every one up to today, or a charge
          that was refunded later looks as if it stood. Nothing is called missing from an uploaded file.
        </p>
        <div className="grid items-start gap-x-8 gap-y-4 md:grid-cols-[12rem_minmax(0,1fr)]">
          <Select
            label="Provider"
            value={provider}
            options={providers.map((name) => [name, providerLabel(name)])}
            onChange={setProvider}
          />
          <FileField label="Report or statement" file={file} disabled={busy} onChoose={choose} />
        </div>
        {outcome?.ok && (
          <Notice tone="info" role="status">
            Read {plural(outcome.data.rows, "record")} of the other checkout.{" "}
            <Link href="/watch" className="link">
              Open the report
            </Link>
          </Notice>
        )}
        {outcome && !outcome.ok && <Failure {...outcome} />}
        {file && (
          <Button type="submit" look="primary" aria-disabled={busy} className="md:justify-self-start">
            {busy ? "Reading the file" : "Read the file"}
          </Button>
        )}
      </form>
    </Panel>
  );
}
