import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { Failure } from "@/components/ui/form/failure";
import { Select } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { Panel } from "@/components/ui/page";
import { FileField, FileProblem } from "@/components/ui/upload/file-field";
import { ImportFooter } from "@/components/ui/upload/import-footer";
import { MappingFields } from "@/components/ui/upload/mapping-fields";
import { SampleLink } from "@/components/ui/upload/sample-link";
import { SkippedLines } from "@/components/ui/upload/skipped-lines";
import { TYPING_MS, upload } from "@/components/ui/upload/upload";
import type { ImportOptions } from "@/lib/features/reconciliation/settings";
import { SKIP_REASONS } from "@/lib/features/reconciliation/shared";
import type { Mapping } from "@/lib/features/reconciliation/statement/mapping";
import { newId } from "@/lib/orders/ids";
import { providerLabel } from "@/lib/orders/wording";
import type { Problem } from "@/lib/platform/calls/outcome";
import type { ActionData } from "@/lib/server/desk";
import { PeriodFields } from "./period-fields";
import { PeriodForecast } from "./period-forecast";
import { PreviewRows } from "./preview-rows";
import { QuestionFields } from "./question-fields";
import { COLUMN_LABELS } from "./wording";

const AS_FOUND = { mapping: { columns: {} } };

interface Upload {
  file: File;
  supplier: string;
  options: ImportOptions;
  /** Minted whenever the rest changes. */
  key: string;
}

export function ImportPanel({ suppliers, sandbox }: { suppliers: string[]; sandbox: boolean }): ReactNode {
  const router = useRouter();
  const [supplier, setSupplier] = useState(suppliers.length === 1 ? (suppliers[0] ?? "") : "");
  const [chosen, setChosen] = useState<Upload | null>(null);
  const [preview, setPreview] = useState<ActionData<"previewUpload"> | null>(null);
  const [failure, setFailure] = useState<Problem | null>(null);
  const [busy, setBusy] = useState(false);
  const latest = useRef("");

  async function look(next: Omit<Upload, "key">, delayMs = 0): Promise<void> {
    const asked = { ...next, key: newId("form") };
    latest.current = asked.key;
    if (next.file !== chosen?.file || next.supplier !== chosen.supplier) setPreview(null);
    setChosen(asked);
    setBusy(true);
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (latest.current !== asked.key) return;
    const sent = { ...asked, options: { ...asked.options, tolerance: undefined } };
    const outcome = await upload("preview", sent);
    if (latest.current !== asked.key) return;
    setPreview((shown) => (outcome.ok ? outcome.data : shown && { ...shown, forecast: null }));
    setFailure(outcome.ok ? null : outcome);
    setBusy(false);
  }

  async function submit(): Promise<void> {
    if (!chosen || busy || preview?.problem) return;
    setBusy(true);
    const outcome = await upload("import", chosen);
    if (outcome.ok) return router.push(`/reconciliation/${outcome.data}`);
    setFailure(outcome);
    setBusy(false);
  }

  function answer(mapping: Mapping): void {
    if (chosen) void look({ ...chosen, options: { ...chosen.options, mapping } });
  }

  function changeTerms(options: ImportOptions): void {
    if (!chosen) return;
    // The tolerance changes nothing that the preview shows.
    if (options.tolerance !== chosen.options.tolerance) setChosen({ ...chosen, options, key: newId("form") });
    else void look({ ...chosen, options }, TYPING_MS);
  }

  function chooseSupplier(name: string): void {
    setSupplier(name);
    if (chosen && name) void look({ file: chosen.file, supplier: name, options: AS_FOUND });
  }

  const sample = sandbox && <SampleLink name="sample-statement" />;
  return (
    <Panel title="Import a statement" aside={sample} className={preview ? "min-w-full!" : ""}>
      <form onSubmit={sending(submit)} className="grid grid-cols-1 gap-4">
        <div className="grid grid-cols-1 gap-3 sm:grid-cols-[10rem_minmax(0,1fr)]">
          <Select
            label="Supplier"
            value={supplier}
            none={suppliers.length > 1 ? "Choose" : undefined}
            options={suppliers.map((name) => [name, providerLabel(name)])}
            onChange={chooseSupplier}
          />
          <FileField
            label="Statement file"
            file={chosen?.file}
            disabled={!supplier}
            onChoose={(file) => void look({ file, supplier, options: AS_FOUND })}
          />
        </div>
        {chosen && preview && (
          <>
            {preview.problem ? (
              <FileProblem problem={preview.problem} />
            ) : (
              <>
                <PreviewRows preview={preview} />
                <SkippedLines skipped={preview.skipped} reasons={SKIP_REASONS} />
              </>
            )}
            <QuestionFields preview={preview} given={chosen.options.mapping} onChange={answer} />
            <MappingFields labels={COLUMN_LABELS} preview={preview} given={chosen.options.mapping} onChange={answer} />
            <PeriodFields options={chosen.options} tolerance={preview.tolerance} onChange={changeTerms} />
            {preview.forecast && <PeriodForecast forecast={preview.forecast} />}
          </>
        )}
        {failure && <Failure {...failure} />}
        <ImportFooter preview={preview} work={busy ? "Reading the file" : null}>
          Corrections are saved for this layout, and the tolerance for this supplier. No money moves.
        </ImportFooter>
      </form>
    </Panel>
  );
}
