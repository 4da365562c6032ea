import type { ReactNode } from "react";
import { breakProvider, healProviders } from "@/app/(desk)/sandbox/actions";
import { useAction } from "@/components/live/use-action";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { SandboxPage } from "@/lib/runtime/desk/sandbox";

export function Breakages({ breakages, mayAct }: SandboxPage): ReactNode {
  const disabled = !useHydrated() || !mayAct;
  const breaking = useAction(breakProvider);
  const healing = useAction(healProviders);
  const failure = [breaking.outcome, healing.outcome].find((outcome) => outcome?.ok === false);
  return (
    <Panel title="Break a provider" aside="For every order, until you switch it back">
      <ul className="mb-3 grid gap-2">
        {breakages.map(({ id, label, description, on }) => (
          <li key={id}>
            <button
              type="button"
              role="switch"
              aria-checked={on}
              disabled={disabled}
              onClick={() => breaking.send({ id, on: !on })}
              className="group flex w-full items-start gap-3 rounded-md py-0.5 text-left disabled:cursor-default"
            >
              <span className="mt-px h-4.5 w-8 shrink-0 rounded-full bg-edge p-0.5 transition-colors group-aria-checked:bg-danger">
                <span className="block size-3.5 rounded-full bg-card transition-transform group-aria-checked:translate-x-3.5" />
              </span>
              <span>
                <span className="mr-1 font-medium">{label}.</span> <span className="text-faint">{description}</span>
              </span>
            </button>
          </li>
        ))}
      </ul>
      <div className="grid justify-items-start gap-2 border-t pt-3">
        <Button disabled={disabled} aria-disabled={!mayAct} onClick={() => healing.send({})}>
          Heal everything
        </Button>
        <p className="text-faint text-xs">
          Also ends the trouble that a rate or card gave earlier orders, which then settle at their next check.
        </p>
        {failure && (
          <Notice tone="bad" role="alert">
            {failure.message}
          </Notice>
        )}
      </div>
    </Panel>
  );
}
