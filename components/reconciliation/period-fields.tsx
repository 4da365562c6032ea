import type { ReactNode } from "react";
import { FieldGroup } from "@/components/ui/form/field";
import { Select, TextField } from "@/components/ui/form/fields";
import type { ImportOptions } from "@/lib/features/reconciliation/settings";
import type { Basis } from "@/lib/features/reconciliation/shared";
import { BASIS_LABELS } from "./wording";

interface PeriodProps {
  options: ImportOptions;
  /** The supplier's saved one. */
  tolerance: string;
  onChange(options: ImportOptions): void;
}

export function PeriodFields({ options, tolerance, onChange }: PeriodProps): ReactNode {
  const day = (name: "from" | "to", label: string, hint: string): ReactNode => (
    <TextField
      label={label}
      hint={hint}
      type="date"
      value={options[name] ?? ""}
      onChange={({ target }) => onChange({ ...options, [name]: target.value || undefined })}
    />
  );
  return (
    <FieldGroup legend="What it is compared with">
      {day("from", "First day", "Otherwise from its charges.")}
      {day("to", "Last day", "Otherwise from its charges.")}
      <Select
        label="Period of"
        none="As the rows suggest"
        value={options.by}
        options={Object.entries(BASIS_LABELS)}
        onChange={(by) => onChange({ ...options, by: (by || undefined) as Basis | undefined })}
      />
      <TextField
        label="Tolerance"
        hint="A booking may differ by this much, in its currency."
        inputMode="decimal"
        required
        value={options.tolerance ?? tolerance}
        onChange={({ target }) => onChange({ ...options, tolerance: target.value.replace(",", ".") })}
      />
    </FieldGroup>
  );
}
