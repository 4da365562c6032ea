import { type ReactNode, useState } from "react";
import { startScan } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { Choice, TextField } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, plural } from "@/components/ui/format";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Scan } from "@/lib/features/watch/scan/scans";
import type { ScanView } from "@/lib/features/watch/scan/views";
import { providerLabel } from "@/lib/orders/wording";

const USUAL_DAYS = 30;

interface KeysProps {
  scan: Scan;
  value: string;
  onChange(key: string): void;
}

function FoundKeys({ scan: { keys, sampled }, value, onChange }: KeysProps): ReactNode {
  return (
    <fieldset className="grid gap-1.5">
      <legend className="mb-1.5 font-medium">Fields found on {plural(sampled, "payment")}</legend>
      {keys.map(({ key, payments, matching }) => (
        <Choice key={key} type="radio" name="found" checked={key === value} onChange={() => onChange(key)}>
          <span className="wrap-anywhere min-w-0">
            <span className="font-mono text-xs">{key}</span>{" "}
            <span className="text-faint text-xs">
              on {formatCount(payments)}
              {matching > 0 && `, of which ${formatCount(matching)} match a booking's reference`}
            </span>
          </span>
        </Choice>
      ))}
    </fieldset>
  );
}

export function ScanForm({ view, onStarted }: { view: ScanView; onStarted?(): void }): ReactNode {
  const { scan, sources, mayAct } = view;
  const hydrated = useHydrated();
  const [days, setDays] = useState(String(scan?.days ?? USUAL_DAYS));
  const [field, setField] = useState(view.orderField ?? "");
  const [providers, setProviders] = useState(sources.filter(({ isUsed }) => isUsed).map(({ name }) => name));
  const { submit, pending, problem } = useSubmit(startScan, onStarted);
  const title = "Scan the providers";
  if (!mayAct)
    return (
      <Panel title={title}>
        <p className="text-soft">Operations or an admin can start a scan.</p>
      </Panel>
    );

  const hasPayments = sources.some(
    ({ name, side, hasList }) => side === "payments" && hasList && providers.includes(name),
  );
  const orderField = field.trim() || undefined;
  const isAsking = hasPayments && !orderField && !view.orderField;
  const off = pending || scan?.isWorking || providers.length === 0;
  const toggle = (name: string): void =>
    setProviders(providers.includes(name) ? providers.filter((one) => one !== name) : [...providers, name]);
  return (
    <Panel title={title} aside="It only reads, so read-only API keys will do">
      <form onSubmit={sending(() => off || submit({ days, orderField, providers }))} className="grid gap-4">
        <div className="grid items-start gap-x-8 gap-y-4 md:grid-cols-[minmax(0,3fr)_minmax(0,1fr)_minmax(0,3fr)]">
          <div className="grid gap-3">
            <TextField
              label="Order number's field"
              hint={`The field in a payment's metadata that holds the shop's order number.${view.orderField ? "" : " Leave it empty to see which fields there are."}`}
              value={field}
              onChange={({ target }) => setField(target.value)}
            />
            {scan && scan.keys.length > 0 && <FoundKeys scan={scan} value={field} onChange={setField} />}
          </div>
          <TextField
            label="Days back"
            inputMode="numeric"
            required
            value={days}
            onChange={({ target }) => setDays(target.value)}
          />
          <fieldset className="grid gap-1.5">
            <legend className="mb-1.5 font-medium">Providers that the shop uses</legend>
            {sources.map(({ name, side, hasList }) => (
              <Choice key={name} checked={providers.includes(name)} onChange={() => toggle(name)}>
                <span>
                  {providerLabel(name)}{" "}
                  <span className="text-faint text-xs">{hasList ? side : `${side}, with no list to scan`}</span>
                </span>
              </Choice>
            ))}
            {providers.length === 0 && <p className="text-caution text-xs">Choose at least one.</p>}
          </fieldset>
        </div>
        {problem}
        <Button type="submit" look="primary" disabled={!hydrated} aria-disabled={off} className="md:justify-self-start">
          {isAsking ? "Find the fields" : scan?.status === "stopped" ? "Go on with the scan" : "Start the scan"}
        </Button>
      </form>
    </Panel>
  );
}
