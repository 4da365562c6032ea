import type { ReactNode } from "react";
import { Field } from "@/components/ui/form/field";
import { Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Problem } from "@/lib/platform/tables/reading/questions";

const FILE_INPUT =
  "w-28 shrink-0 text-transparent file:min-h-8 file:rounded-lg file:border file:border-edge file:bg-card file:px-3 file:font-medium file:text-ink hover:file:bg-hover";

const TABLES = { hint: "CSV or TSV up to 1 GB, or xlsx or xls up to 25 MB.", accept: ".csv,.tsv,.txt,.xlsx,.xls" };

interface FileProps {
  label: string;
  file: File | undefined;
  disabled?: boolean;
  /** For a file that need not be a table. */
  kinds?: { hint: string; accept: string };
  onChoose(file: File): void;
}

export function FileField({ label, file, disabled, kinds = TABLES, onChoose }: FileProps): ReactNode {
  const hydrated = useHydrated();
  function choose(input: HTMLInputElement): void {
    const [chosen] = input.files ?? [];
    // A browser reports no change when the same name is chosen again, unless the field is empty.
    input.value = "";
    if (chosen) onChoose(chosen);
  }
  return (
    <Field label={label} hint={kinds.hint}>
      {(control) => (
        <div className="flex items-center gap-3">
          <input
            {...control}
            type="file"
            accept={kinds.accept}
            disabled={!hydrated || disabled}
            className={FILE_INPUT}
            onChange={({ target }) => choose(target)}
          />
          <span className="truncate text-soft">{file?.name}</span>
        </div>
      )}
    </Field>
  );
}

export function FileProblem({ problem: { message, answer } }: { problem: Problem }): ReactNode {
  return (
    <Notice tone="caution" role="alert">
      {message} {answer ? "Say how to read it below." : "Correct the file, then choose it again."}
    </Notice>
  );
}
