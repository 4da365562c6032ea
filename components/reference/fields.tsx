import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { limitsOf, type Schema, typeOf } from "./document";

/** Text in which backticks mark code. */
export function Prose({ text }: { text: string }): ReactNode {
  return [...text.matchAll(/`([^`]+)`|[^`]+/g)].map(({ 0: plain, 1: code, index }) =>
    code ? (
      <code key={index} className="font-mono text-ink text-xs">
        {code}
      </code>
    ) : (
      plain
    ),
  );
}

export function Folded({ label, schema }: { label: string; schema: Schema }): ReactNode {
  return (
    <details className="[&[open]>summary>svg]:rotate-90">
      <summary className="inline-flex min-h-6 items-center gap-0.5 rounded text-accent text-xs">
        <ChevronRight className="size-3.5" />
        {label}
      </summary>
      <div className="mt-1 ml-1.5 border-l pl-3">
        <Fields schema={schema} />
      </div>
    </details>
  );
}

function Field({ name, schema, required }: { name: string; schema: Schema; required: boolean }): ReactNode {
  const inner = schema.items ?? schema;
  const names = Object.keys(inner.properties ?? {});
  const values = inner.enum?.filter((value) => value !== null).map((value) => `\`${value}\``);
  const description = [schema.description, values && `One of ${values.join(", ")}.`].filter(Boolean).join(" ");
  return (
    <li className="grid gap-0.5 py-2">
      <p className="flex flex-wrap items-baseline gap-x-2">
        <span className="font-medium font-mono text-xs">{name}</span>
        <span className="text-faint text-xs">{[typeOf(schema), ...limitsOf(schema)].join(", ")}</span>
        {required && <span className="text-caution text-xs">required</span>}
      </p>
      {description && (
        <p className="wrap-anywhere text-soft">
          <Prose text={description} />
        </p>
      )}
      {names.length > 0 && <Folded label={names.length > 5 ? "Fields" : names.join(", ")} schema={inner} />}
    </li>
  );
}

export function Fields({ schema }: { schema: Schema }): ReactNode {
  return (
    <ul className="divide-y">
      {Object.entries(schema.properties ?? {}).map(([name, field]) => (
        <Field key={name} name={name} schema={field} required={schema.required?.includes(name) ?? false} />
      ))}
    </ul>
  );
}
