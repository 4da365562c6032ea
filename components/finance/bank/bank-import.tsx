import { useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { Failure } from "@/components/ui/form/failure";
import { Choice, TextField } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { formatCount, formatDay, plural } from "@/components/ui/format";
import type { Column } from "@/components/ui/list/table";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { FileField, FileProblem } from "@/components/ui/upload/file-field";
import { FirstLines } from "@/components/ui/upload/first-lines";
import { ImportFooter } from "@/components/ui/upload/import-footer";
import { LineQuestions } from "@/components/ui/upload/line-questions";
import { MappingFields } from "@/components/ui/upload/mapping-fields";
import { SampleLink } from "@/components/ui/upload/sample-link";
import { SkippedLines } from "@/components/ui/upload/skipped-lines";
import { TYPING_MS, upload } from "@/components/ui/upload/upload";
import type { Imported } from "@/lib/features/finance/bank/import";
import type { BankField } from "@/lib/features/finance/bank/read/choices";
import type { BankMapping } from "@/lib/features/finance/bank/read/columns";
import type { ReadLine } from "@/lib/features/finance/bank/read/statement";
import { BANK_SKIP_REASONS } from "@/lib/features/finance/bank/shared";
import type { BankPreview } from "@/lib/features/finance/bank/uploads";
import { newId } from "@/lib/orders/ids";
import { formatMoney } from "@/lib/orders/money";
import type { Problem } from "@/lib/platform/calls/outcome";

const KINDS = {
  hint: "CSV, xlsx or camt.053, zipped or not.",
  accept: ".csv,.tsv,.txt,.xlsx,.xls,.xml,.zip,.053,.c53",
};
const MOST_STATEMENTS = 5;

const LABELS: Record<BankField, string> = {
  date: "Date",
  amount: "Amount",
  debit: "Money out",
  credit: "Money in",
  direction: "In or out",
  currency: "Currency",
  balance: "Balance",
  reference: "Reference",
  description: "Description",
  account: "Account",
  status: "Status",
};

const COLUMNS: Column<ReadLine>[] = [
  { heading: "Date", width: "w-32", phone: 3, cell: ({ day }) => formatDay(day) },
  { heading: "Description", phone: 1, cell: ({ description }) => description },
  { heading: "Reference", cell: ({ reference }) => <span className="font-mono text-xs">{reference}</span> },
  { heading: "Amount", width: "w-36", right: true, phone: 2, cell: formatMoney },
];

function Understood({ preview }: { preview: BankPreview }): ReactNode {
  const { rows, known, first, statements, notes, skipped } = preview;
  const balances = statements.flatMap(({ account, currency, from, to, opening, closing }) => {
    if (opening === null || closing === null) return [];
    const [opens, closes] = [opening, closing].map((amount) => formatMoney({ amount, currency }));
    return `${account || "The account"} goes from ${opens} to ${closes} between ${formatDay(from)} and ${formatDay(to)}, which its lines add up to.`;
  });
  const checked = balances.length > MOST_STATEMENTS ? [`${plural(balances.length, "statement")} add up.`] : balances;
  const repeats = known > 0 ? `, with ${formatCount(known)} imported already` : "";
  return (
    <>
      <FirstLines
        summary={`${plural(rows, "line")}${repeats}.`}
        notes={[...new Set(checked), ...notes]}
        columns={COLUMNS}
        // A zip's files, and the entries of XML on one line, can share a line number.
        first={first.map((line, index) => ({ ...line, line: index }))}
      />
      <SkippedLines skipped={skipped} reasons={BANK_SKIP_REASONS} />
    </>
  );
}

interface Upload {
  file: File;
  mapping: BankMapping;
  /** Minted whenever the rest changes. */
  key: string;
}

export function BankImport({ sandbox }: { sandbox: boolean }): ReactNode {
  const client = useQueryClient();
  const [chosen, setChosen] = useState<Upload | null>(null);
  const [preview, setPreview] = useState<BankPreview | null>(null);
  const [imported, setImported] = useState<Imported | null>(null);
  const [failure, setFailure] = useState<Problem | null>(null);
  const [busy, setBusy] = useState(false);
  const latest = useRef("");

  async function look(file: File, mapping: BankMapping, delayMs = 0): Promise<void> {
    const asked = { file, mapping, key: newId("form") };
    latest.current = asked.key;
    if (file !== chosen?.file) setPreview(null);
    setChosen(asked);
    setImported(null);
    setBusy(true);
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    const outcome = latest.current === asked.key && (await upload("preview-bank", asked));
    if (!outcome || latest.current !== asked.key) return;
    if (outcome.ok) setPreview(outcome.data);
    setFailure(outcome.ok ? null : outcome);
    setBusy(false);
  }

  async function submit(): Promise<void> {
    if (!chosen || busy || !preview || preview.problem) return;
    setBusy(true);
    const outcome = await upload("import-bank", chosen);
    if (outcome.ok) {
      await client.invalidateQueries();
      setImported(outcome.data);
      setChosen(null);
      setPreview(null);
    }
    setFailure(outcome.ok ? null : outcome);
    setBusy(false);
  }

  function answer(part: Partial<BankMapping>, delayMs = 0): void {
    if (chosen) void look(chosen.file, { ...chosen.mapping, ...part }, delayMs);
  }

  return (
    <Panel
      title="Import a statement"
      aside={sandbox && <SampleLink name="sample-bank" />}
      className={preview ? "min-w-full!" : ""}
    >
      <form onSubmit={sending(submit)} className="grid grid-cols-1 gap-4">
        <FileField
          label="Bank file"
          file={chosen?.file}
          kinds={KINDS}
          onChoose={(file) => void look(file, { columns: {} })}
        />
        {imported && (
          <Notice tone="good" role="status">
            Read {plural(imported.rows, "line")}: {formatCount(imported.added)} new, and {formatCount(imported.matched)}{" "}
            matched.
          </Notice>
        )}
        {chosen && preview && (
          <>
            {preview.problem ? <FileProblem problem={preview.problem} /> : <Understood preview={preview} />}
            {(preview.problem?.answer === "balances" || chosen.mapping.ignoreBalances) && (
              <Choice
                checked={!!chosen.mapping.ignoreBalances}
                onChange={({ target }) => answer({ ignoreBalances: target.checked })}
              >
                The file leaves lines out on purpose, so ignore its balances
              </Choice>
            )}
            <LineQuestions key={chosen.file.name} preview={preview} given={chosen.mapping} onChange={answer} />
            {preview.headings.length > 0 && (
              <MappingFields labels={LABELS} preview={preview} given={chosen.mapping} onChange={answer}>
                <TextField
                  label="Account where none is named"
                  value={chosen.mapping.account ?? ""}
                  onChange={({ target }) => answer({ account: target.value }, TYPING_MS)}
                />
              </MappingFields>
            )}
          </>
        )}
        {failure && <Failure {...failure} />}
        <ImportFooter preview={preview} work={busy ? "Reading the file" : null}>
          Only a line that is matched is posted to the ledger. No money moves.
        </ImportFooter>
      </form>
    </Panel>
  );
}
