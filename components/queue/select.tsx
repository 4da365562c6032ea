import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";

interface SelectProps {
  label: string;
  options: [value: string, label: string][];
  value: string;
  onChange(value: string): void;
}

export function Select({ label, options, value, onChange }: SelectProps): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={value} onChange={({ target }) => onChange(target.value)}>
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
