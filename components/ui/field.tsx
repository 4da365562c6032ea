import { type ReactNode, useId } from "react";

interface ControlProps {
  id: string;
  className: string;
  "aria-describedby": string | undefined;
}

interface FieldProps {
  label: string;
  hint?: string;
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className="grid min-w-0 content-start gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, className: "control w-full min-w-0", "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="text-faint text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}
