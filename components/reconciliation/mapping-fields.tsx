import type { ReactNode } from "react";
import { TextField } from "@/components/order/fields";
import { Field } from "@/components/ui/field";
import type { Basis } from "@/lib/model/findings";
import type { Field as Column, ImportOptions, Mapping, Preview } from "@/lib/runtime/desk/statements";
import { BASIS_LABELS } from "./wording";

const GRID = "grid grid-cols-2 gap-3 md:grid-cols-3 xl:grid-cols-5";

const COLUMN_LABELS: Readonly<Record<Column, string>> = {
  reference: "Our reference",
  supplierReference: "Supplier's reference",
  amount: "Amount",
  currency: "Currency",
  status: "Status",
  ...BASIS_LABELS,
  type: "Charge or credit",
  credit: "Credit amount",
};

const CURRENCIES = Intl.supportedValuesOf("currency");

interface SelectProps {
  label: string;
  value: string | undefined;
  /** The words for choosing nothing, where that is allowed. */
  none?: string;
  options: [value: string, label: string][];
  onChange(value: string): void;
}

export function Select({ label, value = "", none, options, onChange }: SelectProps): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={value} onChange={({ target }) => onChange(target.value)}>
          {none && <option value="">{none}</option>}
          {options.map(([option, words]) => (
            <option key={option} value={option}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

function same(values: string[]): [string, string][] {
  return [...new Set(values)].filter(Boolean).map((value) => [value, value]);
}

interface MappingProps {
  preview: Preview;
  /** Only what the person has said, since only that is saved. */
  given: Mapping;
  onChange(mapping: Mapping): void;
}

export function MappingFields({
  preview: { headings, sheets, understood, problem },
  given,
  onChange,
}: MappingProps): ReactNode {
  const setting = (name: Exclude<keyof Mapping, "columns">): Pick<SelectProps, "value" | "onChange"> => ({
    value: given[name] ?? understood[name],
    onChange: (value) => onChange({ ...given, [name]: value || undefined }),
  });
  const unsaid = (name: keyof Mapping): string => (problem?.answer === name ? "Choose" : "Not needed");
  return (
    <fieldset className="border-t pt-3">
      <legend className="pr-2 font-semibold">How the file is read</legend>
      <div className={GRID}>
        {(Object.entries(COLUMN_LABELS) as [Column, string][]).map(([column, label]) => (
          <Select
            key={column}
            label={label}
            none="No such column"
            value={given.columns[column] ?? understood.columns[column]}
            options={same(headings)}
            onChange={(heading) => onChange({ ...given, columns: { ...given.columns, [column]: heading } })}
          />
        ))}
        <Select
          label="Decimal mark"
          none={unsaid("decimal")}
          options={[
            ["point", "Point: 1,234.50"],
            ["comma", "Comma: 1.234,50"],
          ]}
          {...setting("decimal")}
        />
        <Select
          label="Order of dates"
          none={unsaid("dates")}
          options={[
            ["day-first", "Day first: 31/01"],
            ["month-first", "Month first: 01/31"],
          ]}
          {...setting("dates")}
        />
        {(problem?.answer === "currency" || understood.currency) && (
          <Select
            label="Currency where none is named"
            none="Choose"
            options={same(CURRENCIES)}
            {...setting("currency")}
          />
        )}
        {sheets.length > 1 && (
          <Select
            label="Sheet"
            none="Choose"
            options={same(sheets)}
            {...setting("sheet")}
            value={problem?.answer === "sheet" ? "" : understood.sheet}
          />
        )}
      </div>
    </fieldset>
  );
}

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
    <fieldset className="border-t pt-3">
      <legend className="pr-2 font-semibold">What it is compared with</legend>
      <div className={GRID}>
        {day("from", "First day", "Otherwise its earliest row.")}
        {day("to", "Last day", "Otherwise its latest row.")}
        <Select
          label="Period of"
          none="As the rows suggest"
          value={options.by}
          options={Object.entries(BASIS_LABELS)}
          onChange={(by) => onChange({ ...options, by: (by || undefined) as Basis | undefined })}
        />
        <TextField
          label="Tolerance"
          hint="Per booking, in its currency."
          inputMode="decimal"
          required
          value={options.tolerance ?? tolerance}
          onChange={({ target }) => onChange({ ...options, tolerance: target.value.replace(",", ".") })}
        />
      </div>
    </fieldset>
  );
}
